#pragma once

#include "stages/steps/details.hpp"
#include "stages/steps/queries.hpp"

// The answers of `ada-pa steps`, drawn for people.
namespace ada::cli {

std::string step_summary_text(const step::Details& details, step::TimeType type);
// Row 0 is the average.
std::string step_graph_text(const step::StepTable& table, std::int64_t row, step::TimeType type);
// Of every step, or of one row.
std::string step_series_text(const step::StepTable& table, std::size_t column,
                             std::optional<std::int64_t> row, step::TimeType type);

}  // namespace ada::cli
