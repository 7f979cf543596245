#include "sinks/html/html_notes.hpp"

#include <nlohmann/json.hpp>

#include <algorithm>
#include <array>
#include <cmath>

#include "sinks/html/html_list.hpp"
#include "sinks/html/html_names.hpp"
#include "sinks/html/html_page.hpp"

namespace ada {
namespace {

constexpr std::size_t sentences_room = 50'000;
constexpr std::size_t tables_room = 500'000;
constexpr std::size_t charts_room = 300'000;
constexpr std::size_t most_cells = 36'000;  // of a table
constexpr std::size_t most_lines = 16;      // of a chart
constexpr std::size_t most_points = 1000;   // of a line
constexpr std::size_t most_values = 6400;   // of a chart
constexpr std::size_t cell_room = 2000;

Json cells_json(const Json& row) {
  Json cells = Json::array();
  for (const Json& cell : row)
    cells.push_back(cell.is_string() ? Json(abridged(cell.get<std::string>(), cell_room)) : cell);
  return cells;
}

// The line named "total", or else the sum of the lines.
double total_at(const Chart& chart, std::size_t point) {
  double sum = 0;
  for (const Chart::Line& line : chart.lines) {
    if (point >= line.values.size() || std::isnan(line.values[point])) continue;
    if (line.name == "total") return line.values[point];
    sum += line.values[point];
  }
  return sum;
}

// Of each `stride` points the one with the largest total, so that a spike keeps its own label and values.
std::vector<std::size_t> peak_points(const Chart& chart, std::size_t stride) {
  std::vector<std::size_t> peaks;
  for (std::size_t point = 0; point < chart.labels.size(); ++point) {
    if (point % stride == 0) {
      peaks.push_back(point);
    } else if (total_at(chart, point) > total_at(chart, peaks.back())) {
      peaks.back() = point;
    }
  }
  return peaks;
}

Json chart_json(const Chart& chart) {
  const auto shown_lines = std::span(chart.lines).first(std::min(most_lines, chart.lines.size()));
  const std::size_t room = std::min(most_points, most_values / std::max<std::size_t>(1, shown_lines.size()));
  const std::size_t stride = stride_for(chart.labels.size(), room);
  const std::vector<std::size_t> points = peak_points(chart, stride);
  Json labels = Json::array();
  for (const std::size_t point : points) labels.push_back(abridged(chart.labels[point], 60));
  Json lines = Json::array();
  for (const Chart::Line& line : shown_lines) {
    Json values = Json::array();  // a gap is NaN, which JSON writes as null
    for (const std::size_t point : points)
      values.push_back(point < line.values.size() ? line.values[point] : std::nan(""));
    lines.push_back({{"name", abridged(line.name)}, {"values", std::move(values)}});
  }
  return {{"title", abridged(chart.title)},
          {"axis", chart.axis},
          {"unit", chart.unit},
          {"stride", stride},
          {"labels", std::move(labels)},
          {"lines", {{"items", std::move(lines)}, {"count", chart.lines.size()}}}};
}

}  // namespace

Json table_json(const Table& table, std::size_t room) {
  constexpr std::array<std::string_view, 6> units{"text", "count", "time", "share", "bytes", "number"};
  const auto titled =
      std::ranges::count_if(table.columns, [](const auto& one) { return !one.title.empty(); });
  Table shown = table.for_people(most_cells / std::max<std::size_t>(1, static_cast<std::size_t>(titled)));
  Json columns = Json::array();
  for (Table::Column& column : shown.columns) {
    if (column.key.empty()) column.key = std::to_string(columns.size());
    columns.push_back({{"key", column.key},
                       {"title", abridged(column.title)},
                       {"unit", units[static_cast<std::size_t>(column.unit)]}});
  }
  const std::size_t heading = embedded(columns).size() + 1000;
  Json rows = list_within(room - std::min(room, heading), json_of(shown, shown.rows.size()), cells_json);
  rows["count"] = table.rows.size();
  return {{"key", table.key},
          {"title", abridged(table.title)},
          {"columns", std::move(columns)},
          {"rows", std::move(rows)}};
}

Json page_json(Verdict verdict) {
  verdict.headline = abridged(verdict.headline, 1500);
  for (Verdict::Line& line : verdict.lines) line.text = abridged(line.text, 1500);
  return json_of(verdict);
}

Json page_json(std::span<const Finding> findings, Nanos origin) {
  return list_within(sentences_room, findings, [&](const Finding& finding) {
    Json json{{"key", finding.key},
              {"text", abridged(finding.text, 1500)},
              {"action", abridged(finding.action, 1500)}};
    if (const auto& claim = finding.claim) {
      json["saving"] = claim->saving_text;
      json["example"] = stretch_json(claim->example_start, claim->example_end, origin);
    }
    return json;
  });
}

Json page_json(std::span<const Table> tables) {
  return list_within(tables_room, tables,
                     [&](const Table& table) { return table_json(table, tables_room / tables.size()); });
}

Json page_json(std::span<const Chart> charts) { return list_within(charts_room, charts, chart_json); }

Json page_json(const Problems& problems) {
  return list_within(sentences_room, problems, [](const Problem& problem) {
    return Json{{"key", problem.kind->key},
                {"count", problem.count},
                {"line", problem.first_line},
                {"help", problem.text()}};
  });
}

}  // namespace ada
