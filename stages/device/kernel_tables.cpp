#include <fmt/format.h>

#include "stages/device/notes.hpp"

namespace ada {
namespace {

using Unit = Table::Unit;

// The groups that one line of a ranking is about.
struct RankedLine {
  SpanKind kind;
  std::int64_t count = 0;
  Nanos total = 0;
  std::vector<std::size_t> groups;
};

std::vector<RankedLine> ranked_lines(const DeviceEvidence& evidence, bool by_shape) {
  std::vector<RankedLine> lines;
  boost::unordered_flat_map<std::tuple<NameId, NameId, NameId>, std::size_t> known;
  for (std::size_t i = 0; i < evidence.index.groups.size(); ++i) {
    const SpanKind& kind = evidence.index.groups[i].kind;
    const Durations& durations = evidence.summary.groups[i];
    if (durations.count == 0 || (by_shape && kind.detail == no_name) ||
        evidence.index.is_driver(evidence.index.groups[i]))
      continue;
    const auto [place, is_new] =
        known.try_emplace({kind.owner, kind.event, by_shape ? kind.detail : no_name}, lines.size());
    if (is_new) lines.push_back({.kind = kind});
    RankedLine& line = lines[place->second];
    line.count += durations.count;
    line.total += durations.total;
    line.groups.push_back(i);
  }
  const Catalog& catalog = *evidence.index.catalog;
  std::ranges::stable_sort(lines, {}, [&](const RankedLine& line) {
    return std::pair(-line.total, catalog.ops[line.kind.owner]);
  });
  return lines;
}

// The busiest pipe and its share of the time, or two empty cells.
std::array<Table::Cell, 2> limiting_pipe(const RankedLine& line, const TaskIndex& index) {
  std::vector<PipeLoad> loads(index.pipes.size());
  for (const std::size_t group : line.groups) {
    for (std::size_t pipe = 0; const PipeLoad& load : index.groups[group].loads) {
      loads[pipe].busy += load.busy;
      loads[pipe++].time += load.time;
    }
  }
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
  const std::vector<RankedLine> lines = ranked_lines(evidence, by_shape);
  const std::size_t shown = shown_rows(lines.size(), evidence.top, "longest", table);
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
  for (const KernelTotals& kernels : evidence.work->kernels) whole += kernels.durations.total;
  if (evidence.filter.options().selects_spans()) table.title += ", with shares of what the filter selects";
  const Catalog& catalog = *evidence.index.catalog;
  for (const RankedLine& line : std::span(lines).first(shown)) {
    const std::string_view detail =
        by_shape ? catalog.details[line.kind.detail] : catalog.events()[line.kind.event];
    table.rows.push_back({std::string(catalog.ops[line.kind.owner]), std::string(detail), line.count,
                          line.total, fraction(line.total, whole)});
    if (has_pipes)
      std::ranges::move(limiting_pipe(line, evidence.index), std::back_inserter(table.rows.back()));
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
