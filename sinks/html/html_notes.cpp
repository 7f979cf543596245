#include "sinks/html/html_notes.hpp"

#include <nlohmann/json.hpp>

#include <algorithm>
#include <array>
#include <cmath>

#include "sinks/html/html_names.hpp"
#include "sinks/html/html_page.hpp"

namespace ada {
namespace {

constexpr std::size_t sentences_room = 50'000;
constexpr std::size_t tables_room = 500'000;
constexpr std::size_t charts_room = 300'000;
constexpr std::size_t most_cells = 20'000;  // of a table
constexpr std::size_t most_lines = 16;      // of a chart
constexpr std::size_t most_points = 400;    // of a line

// The first items, as far as their JSON fits.
template <class Items, class JsonOf>
Json list_within(std::size_t room, const Items& items, JsonOf json_of_item) {
  Json kept = Json::array();
  for (std::size_t used = 0; const auto& item : items) {
    Json json = json_of_item(item);
    used += embedded(json).size() + 1;
    if (used > room) break;
    kept.push_back(std::move(json));
  }
  return {{"items", std::move(kept)}, {"count", std::distance(items.begin(), items.end())}};
}

Json cells_json(const Json& row) {
  Json cells = Json::array();
  for (const Json& cell : row)
    cells.push_back(cell.is_string() ? Json(abridged(cell.get<std::string>())) : cell);
  return cells;
}

Json table_json(const Table& table, std::size_t room) {
  constexpr std::array<std::string_view, 6> units{"text", "count", "time", "share", "bytes", "number"};
  Json columns = Json::array();
  for (const Table::Column& column : table.columns) {
    columns.push_back({{"key", columns.size()},
                       {"title", abridged(column.title)},
                       {"unit", units[static_cast<std::size_t>(column.unit)]}});
  }
  const std::size_t heading = embedded(columns).size() + 1000;
  Json rows = list_within(room - std::min(room, heading),
                          json_of(table, most_cells / std::max<std::size_t>(1, columns.size())), cells_json);
  rows["count"] = table.rows.size();
  return {{"key", table.key},
          {"title", abridged(table.title)},
          {"columns", std::move(columns)},
          {"rows", std::move(rows)}};
}

// The largest of each `stride` values, so that no spike is lost. A gap is NaN, which JSON writes as null.
Json peaks_json(std::span<const double> values, std::size_t stride) {
  std::vector<double> peaks((values.size() + stride - 1) / stride, std::nan(""));
  for (std::size_t i = 0; i < values.size(); ++i) peaks[i / stride] = std::fmax(peaks[i / stride], values[i]);
  return peaks;
}

Json chart_json(const Chart& chart) {
  const std::size_t stride = std::max<std::size_t>(1, (chart.labels.size() + most_points - 1) / most_points);
  Json labels = Json::array();
  for (std::size_t i = 0; i < chart.labels.size(); i += stride)
    labels.push_back(abridged(chart.labels[i], 60));
  Json lines = Json::array();
  for (const Chart::Line& line : std::span(chart.lines).first(std::min(most_lines, chart.lines.size())))
    lines.push_back({{"name", abridged(line.name)}, {"values", peaks_json(line.values, stride)}});
  return {{"title", abridged(chart.title)},
          {"axis", chart.axis},
          {"unit", chart.unit},
          {"stride", stride},
          {"labels", std::move(labels)},
          {"lines", {{"items", std::move(lines)}, {"count", chart.lines.size()}}}};
}

}  // namespace

Json page_json(std::span<const Finding> findings) {
  return list_within(sentences_room, findings,
                     [](const Finding& finding) { return Json{{"text", abridged(finding.text, 1500)}}; });
}

Json page_json(std::span<const Table> tables) {
  return list_within(tables_room, tables, [&](const Table& table) {
    return table_json(table.for_people(), tables_room / tables.size());
  });
}

Json page_json(std::span<const Chart> charts) { return list_within(charts_room, charts, chart_json); }

Json page_json(const Problems& problems) {
  return list_within(sentences_room, problems, [](const Problem& problem) {
    return Json{{"key", problem.kind->key},
                {"count", problem.count},
                {"line", problem.first_line},
                {"help", problem.kind->help}};
  });
}

}  // namespace ada
