#pragma once

#include "sinks/tables/json_views.hpp"
#include "stages/steps/details.hpp"
#include "stages/steps/queries.hpp"

// The answers of `ada-pa steps`.
namespace ada::cli {

std::string step_summary_text(const step::Details& details, step::TimeType type);
// Row 0 is the average.
std::string step_graph_text(const step::StepTable& table, std::int64_t row, step::TimeType type);
// Of every step, or of one row.
std::string step_series_text(const step::StepTable& table, std::size_t column,
                             std::optional<std::int64_t> row, step::TimeType type);

// The same in the shapes of MindInsight's JSON.
Json step_summary_json(const step::StepTable& table, bool has_2020_shape, step::TimeType type);
Json step_graph_json(const step::StepTable& table, std::int64_t row, step::TimeType type);

// Prints one line with the series of every step, or of one row, after the keys of `head`. It has no bound,
// so it goes out in pieces.
void print_step_series(Json head, const step::StepTable& table, std::size_t column,
                       std::optional<std::int64_t> row, step::TimeType type);

}  // namespace ada::cli
