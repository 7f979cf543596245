#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include <cmath>
#include <utility>

#include "cli/terminal/terminal.hpp"
#include "cli/views/steps/step_view.hpp"
#include "core/text/text.hpp"

namespace ada::cli {
namespace {

using step::TimeType;

Json time_json(double time, TimeType type) {
  const bool is_count = type == TimeType::systime && std::abs(time) < static_cast<double>(forever);
  return is_count ? Json(std::llround(time)) : Json(time);
}

}  // namespace

Json step_summary_json(const step::StepTable& table, bool has_2020_shape, TimeType type) {
  const step::Summary summary = step::summary_of(table, type);
  Json object{{"total_time", time_json(summary.total, type)}};
  for (const auto& [phase, time, percent] : summary.phases) {
    object[phase] = has_2020_shape ? Json(percent) : time_json(time, type);
    if (!has_2020_shape) object[phase + "_percent"] = percent;
  }
  object["total_steps"] = table.size();
  return object;
}

Json step_graph_json(const step::StepTable& table, std::int64_t row, TimeType type) {
  Json lines = Json::array();
  for (const step::GraphLine& line : step::graph_of(table.columns(), table.row(row), type)) {
    Json& segments = lines.emplace_back(Json::array());
    for (const auto& segment : line.segments) {
      Json& object = segments.emplace_back(Json::object());
      if (!segment) continue;
      object = {{"name", segment->name},
                {"start", time_json(segment->start, type)},
                {"duration", time_json(segment->duration, type)}};
    }
  }
  return {{"size", table.size()}, {"training_trace_graph", std::move(lines)}};
}

void print_step_series(Json head, const step::StepTable& table, std::size_t column,
                       std::optional<std::int64_t> row, TimeType type) {
  constexpr std::size_t piece_size = 64 << 10;
  constexpr std::string_view closing = "]}}";
  head["size"] = table.size();
  head["info"][table.columns().names[column]] = Json::array();
  std::string text = json_text(head);
  text.resize(text.size() - closing.size());
  const std::int64_t first = row.value_or(1);
  for (std::int64_t number = first; number <= row.value_or(table.size()); ++number) {
    const step::Count count = table.row(number)[column];
    if (number != first) text += ',';
    text += type == TimeType::systime ? fmt::format("{}", count) : shortest_text(step::time_of(count));
    if (text.size() >= piece_size) print(std::exchange(text, {}));
  }
  print(fmt::format("{}{}\n", text, closing));
}

}  // namespace ada::cli
