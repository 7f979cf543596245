#include "sinks/html/html_notes.hpp"

#include <nlohmann/json.hpp>

#include <algorithm>
#include <array>

#include "sinks/html/html_page.hpp"

namespace ada {
namespace {

constexpr std::size_t sentences_room = 50'000;
constexpr std::size_t tables_room = 500'000;
constexpr std::size_t most_cells = 36'000;  // of a table
constexpr std::size_t cell_room = 2000;

Json cells_json(const Json& row) {
  Json cells = Json::array();
  for (const Json& cell : row)
    cells.push_back(cell.is_string() ? Json(abridged(cell.get<std::string>(), cell_room)) : cell);
  return cells;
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

Json page_json(std::span<const Chart> charts) {
  Json json = Json::array();
  for (const auto& [title, axis, unit, labels, lines] : charts) {
    json.push_back({{"title", title}, {"axis", axis}, {"unit", unit}, {"labels", labels}});
    for (const auto& [name, values] : lines)
      json.back()["lines"].push_back({{"name", name}, {"values", values}});
  }
  return json;
}

Json page_json(const Problems& problems) {
  return list_within(sentences_room, problems, [](const Problem& problem) {
    return Json{{"key", problem.kind->key},
                {"count", problem.count},
                {"line", problem.first_line},
                {"help", problem.text()}};
  });
}

}  // namespace ada
