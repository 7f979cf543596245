#pragma once

#include "sinks/tables/json_views.hpp"
#include "stages/steps/queries.hpp"

// The answers of `ada-pa steps`, in MindInsight's shapes.
namespace ada::cli {

Json step_summary_json(const step::StepTable& table, bool has_2020_shape, step::TimeType type);
Json step_graph_json(const step::StepTable& table, std::int64_t row, step::TimeType type);

// Prints one line with the series of every step, or of one row, after the keys of `head`. It has no bound,
// so it goes out in pieces.
void print_step_series(Json head, const step::StepTable& table, std::size_t column,
                       std::optional<std::int64_t> row, step::TimeType type);

}  // namespace ada::cli
