#include <fmt/format.h>

#include <map>

#include "stages/device/notes.hpp"

namespace ada {
namespace {

using Unit = Table::Unit;

// The groups that one line of a ranking is about.
struct RankedLine {
  TaskGroup first;
  Amount calls;
  std::vector<PipeLoad> loads;  // by pipe
};

void add_group(std::uint32_t group, const DeviceEvidence& evidence, RankedLine& line) {
  const TaskIndex& index = evidence.index;
  if (line.calls.count == 0)
    line = {.first = index.groups[group], .loads = std::vector<PipeLoad>(index.pipes.size())};
  line.calls.add(evidence.summary.groups[group]);
  if (group < index.loads.size()) add_loads(index.loads[group], line.loads);
}

// These two give the lines that are shown, and note in the table's title if there are more.
std::vector<RankedLine> lines_by_type(const DeviceEvidence& evidence, Table& table) {
  std::map<std::pair<NameId, NameId>, RankedLine> by_type;
  for (std::uint32_t id = 0; id < evidence.index.groups.size(); ++id) {
    const TaskGroup& group = evidence.index.groups[id];
    if (evidence.summary.groups[id].count > 0 && !evidence.index.is_driver(group))
      add_group(id, evidence, by_type[{group.type, group.event}]);
  }
  std::vector<RankedLine> lines;
  lines.reserve(by_type.size());
  for (auto& [key, line] : by_type) lines.push_back(std::move(line));
  std::ranges::stable_sort(lines, {}, [&](const RankedLine& line) {
    return std::pair(-line.calls.time, evidence.index.catalog->ops[line.first.type]);
  });
  lines.resize(shown_rows(lines.size(), evidence.top, "longest", table));
  return lines;
}

std::vector<RankedLine> lines_by_shape(const DeviceEvidence& evidence, Table& table) {
  std::vector<std::uint32_t> groups = evidence.summary.longest_groups;
  std::erase_if(groups, [&](std::uint32_t id) { return evidence.index.groups[id].shapes == no_name; });
  std::vector<RankedLine> lines(shown_rows(groups.size(), evidence.top, "longest", table));
  for (std::size_t i = 0; i < lines.size(); ++i) add_group(groups[i], evidence, lines[i]);
  return lines;
}

// The busiest pipe and its share of the time, or two empty cells.
std::array<Table::Cell, 2> limiting_pipe(const std::vector<PipeLoad>& loads, const TaskIndex& index) {
  const auto share = [](const PipeLoad& load) { return load.time > 0 ? load.busy / load.time : 0; };
  const auto busiest = std::ranges::max_element(loads, {}, share);
  if (share(*busiest) == 0) return {};
  return {index.pipes[static_cast<std::size_t>(busiest - loads.begin())], share(*busiest)};
}

Table ranking_table(const DeviceEvidence& evidence, bool by_shape) {
  Table table{.key = by_shape ? "shapes" : "op_types",
              .title = by_shape ? "By input shape" : "By op type",
              .columns = {{"type", "op type", Unit::text},
                          by_shape ? Table::Column{"input_shapes", "input shapes", Unit::text}
                                   : Table::Column{"core", "core", Unit::text},
                          {"count", "count", Unit::count},
                          {"total_us", "total", Unit::time},
                          {"share", "share", Unit::share}}};
  const std::vector<RankedLine> lines =
      by_shape ? lines_by_shape(evidence, table) : lines_by_type(evidence, table);
  const bool has_pipes = !evidence.index.pipes.empty();
  if (has_pipes) {
    table.columns.insert(table.columns.end(),
                         {{"pipe", "limit", Unit::text}, {"pipe_ratio", "busy", Unit::share}});
    const FilterOptions by_type_or_core{.event = evidence.filter.options().event,
                                        .side = evidence.filter.options().side};
    if (evidence.filter.options() != by_type_or_core)
      table.title += " (limit and busy are over unfiltered rows)";
  }
  Nanos whole = 0;
  for (const std::uint32_t group : evidence.summary.longest_groups)
    whole += evidence.summary.groups[group].time;
  if (evidence.filter.options().selects_spans()) table.title += ", with shares of what the filter selects";
  const Catalog& catalog = *evidence.index.catalog;
  for (const RankedLine& line : lines) {
    const std::string_view detail =
        by_shape ? catalog.details[line.first.shapes] : catalog.events()[line.first.event];
    table.rows.push_back({std::string(catalog.ops[line.first.type]), std::string(detail), line.calls.count,
                          line.calls.time, fraction(line.calls.time, whole)});
    if (has_pipes)
      std::ranges::move(limiting_pipe(line.loads, evidence.index), std::back_inserter(table.rows.back()));
  }
  return table;
}

Table pause_table(const TaskSummary& summary, bool is_exact) {
  const Durations& pauses = summary.pauses;
  return {.key = "gc",
          .title = is_exact ? "Python GC" : "Python GC (durations only: its clock has no exact alignment)",
          .columns = {{"count", "pauses", Unit::count},
                      {"total_us", "total", Unit::time},
                      {"max_us", "longest", Unit::time},
                      {"in_free_us", "in free time", Unit::time}},
          .rows = {{pauses.count, pauses.total, pauses.max,
                    is_exact ? Table::Cell(summary.free_in_pauses) : Table::Cell()}}};
}

}  // namespace

std::vector<Table> kernel_tables(const DeviceEvidence& evidence) {
  std::vector<Table> tables{ranking_table(evidence, false), ranking_table(evidence, true)};
  if (evidence.facts.pause_clock != ProfileFacts::PauseClock::no_record)
    tables.push_back(
        pause_table(evidence.summary, evidence.facts.pause_clock == ProfileFacts::PauseClock::exact));
  return tables;
}

Table op_statistic_table(const DeviceEvidence& evidence) {
  const TaskContents& has = evidence.index.contents;
  Table table{.key = "op_statistic",
              .columns = {{"device", "", Unit::text,
                           has.devices || evidence.has_several_devices() ? "Device_id" : ""},
                          {"model", "", Unit::text, has.models ? "Model Name" : ""},
                          {"type", "", Unit::text, "OP Type"},
                          {"core", "", Unit::text, "Core Type"},
                          {"count", "", Unit::count, "Count"},
                          {"total_us", "", Unit::time, "Total Time(us)"},
                          {"min_us", "", Unit::time, "Min Time(us)"},
                          {"average_us", "", Unit::time, "Avg Time(us)"},
                          {"max_us", "", Unit::time, "Max Time(us)"},
                          {"percent", "", Unit::number, "Ratio(%)"}}};
  for (const TypeTime& line : evidence.summary.types) {
    const auto [count, total, min, max] = line.durations;
    const Nanos average = (total / count) + (2 * (total % count) >= count ? 1 : 0);
    table.rows.push_back({line.device, line.model.empty() ? "N/A" : line.model, line.type, line.core, count,
                          total, min, average, max, line.share * 100});
  }
  return table;
}

}  // namespace ada
