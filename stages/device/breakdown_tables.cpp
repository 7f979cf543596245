#include <algorithm>
#include <string>

#include "stages/device/notes.hpp"

namespace ada {
namespace {

Table::Cell tokens_cell(const Iteration& iteration) {
  return iteration.tokens > 0 ? Table::Cell(iteration.tokens) : Table::Cell();
}

Table::Cell kind_cell(IterationKind kind) {
  return text_cell(kind == IterationKind::unknown ? "" : name_of(kind));
}

Table::Cell number_cell(StepNumber number, const StepIndex& steps) {
  return number >= 0 ? Table::Cell(number) : text_cell(steps.name_of(number));
}

Table row_table(const DeviceEvidence& evidence) {
  using enum Table::Unit;
  Table table{.key = "breakdown",
              .title = "The breakdown of the time",
              .columns = {{"kind", "kind", text, "kind"},
                          {"part", "part", text, "part"},
                          {"category", "category", text, "category"},
                          {"name", "name", text, "name"},
                          {"time_us", "time", time, "time(us)"},
                          {"per_iteration_us", "per iteration", time, "per_iteration(us)"},
                          {"share", "share", share, "share"},
                          {"finding", "finding", text, "finding"},
                          device_column(evidence)}};
  const auto cells_of = [work = evidence.work](std::size_t i) {
    const BreakdownRow& row = work->breakdown->rows[i];
    return Table::Cells{
        text_cell(name_of(row.kind)),
        text_cell(name_of(row.part)),
        text_cell(row.category),
        text_cell(row.name),
        row.time,
        row.iterations == 0 ? Table::Cell() : (row.time + (row.iterations / 2)) / row.iterations,
        fraction(row.time, work->breakdown->whole.total()),
        text_cell(row.finding),
        std::to_string(row.device)};
  };
  return with_rows(std::move(table), evidence.breakdown.rows.size(), evidence.top, "largest", cells_of);
}

Table stall_table(const DeviceEvidence& evidence) {
  using enum Table::Unit;
  Table table{.key = "stalls",
              .title = "Stalls",
              .columns = {{"iteration", "iteration", count, "iteration"},
                          {"start_us", "", time, "start(us)"},
                          {"duration_us", "duration", time, "duration(us)"},
                          {"free_us", "idle", time, "free(us)"},
                          {"call", "call", text, "call"},
                          {"source", "source", text, "source"},
                          {"next_kernel", "next kernel", text, "next_kernel"},
                          device_column(evidence)}};
  const auto cells_of = [work = evidence.work](std::size_t i) {
    const Stall stall = work->breakdown->stalls[i];
    const Names& names = work->breakdown->names;
    return Table::Cells{number_cell(stall.iteration, work->step_index),
                        stall.start,
                        stall.duration,
                        stall.free,
                        text_cell(names[stall.call]),
                        text_cell(names[stall.source]),
                        text_cell(names[stall.next_kernel]),
                        std::to_string(stall.device)};
  };
  return with_rows(std::move(table), evidence.breakdown.stalls.size(), evidence.top, "first", cells_of);
}

Table iteration_table(const DeviceEvidence& evidence) {
  using enum Table::Unit;
  Table table{.key = "iterations",
              .title = "By iteration",
              .columns = {{"iteration", "iteration", count, "iteration"},
                          {"kind", "kind", text, "kind"},
                          {"tokens", "tokens", count, "tokens"},
                          {"start_us", "", time, "start(us)"},
                          {"duration_us", "duration", time, "duration(us)"},
                          {"computing_us", "computing", time, "computing(us)"},
                          {"communication_us", "communication", time, "communication(us)"},
                          {"free_us", "idle", time, "free(us)"},
                          {"stall_us", "stall", time, "stall(us)"}}};
  const std::size_t own = evidence.breakdown.kinds.empty() ? 0 : evidence.breakdown.own_iterations().size();
  return with_rows(std::move(table), own, evidence.top, "first", [work = evidence.work](std::size_t i) {
    const Iteration one = work->breakdown->own_iterations()[i];
    return Table::Cells{number_cell(one.number, work->step_index),
                        kind_cell(one.kind),
                        tokens_cell(one),
                        work->structure ? Table::Cell(one.start) : Table::Cell(),  // totals have none
                        one.duration,
                        one.time.computing,
                        one.time.communication,
                        one.time.free,
                        one.stall};
  });
}

Table kind_table(const TimeBreakdown& breakdown) {
  using enum Table::Unit;
  Table table{.key = "iteration_kinds",
              .title = "The median iteration of each kind",
              .columns = {{"kind", "kind", text},
                          {"count", "count", count},
                          {"tokens", "tokens", count},
                          {"median_us", "median", time},
                          {"fastest_us", "fastest", time},
                          {"slowest_us", "slowest", time},
                          {"computing_us", "", time},
                          {"communication_us", "", time},
                          {"free_us", "", time},
                          {"tflops", "TFLOPS", number},
                          {"of_peak", "of peak", share},
                          {"covered", "", share}}};
  for (const IterationSummary& kind : breakdown.kinds) {
    const TimeParts median = kind.median.usual();
    table.rows.push_back({kind_cell(kind.kind), kind.count, tokens_cell(kind.median), median.total(),
                          kind.fastest, kind.slowest.usual().total(), median.computing, median.communication,
                          median.free, optional_cell(kind.tflops()), optional_cell(kind.of_peak()),
                          std::min(1.0, fraction(kind.work.covered, median.computing))});
  }
  return table;
}

Table model_part_table(const TimeBreakdown& breakdown) {
  using enum Table::Unit;
  Table table{.key = "parts",
              .title = "The median iteration's computing, by part of the model",
              .columns = {{"kind", breakdown.kinds.size() > 1 ? "kind" : "", text},
                          {"part", "part", text},
                          {"count", "kernels", count},
                          {"total_us", "total", time},
                          {"share", "share", share}}};
  for (const IterationSummary& kind : breakdown.kinds) {
    Nanos all = 0;
    for (const structure::PartTime& part : kind.parts) all += part.total;
    for (const auto& [name, kernels, total] : kind.parts)
      table.rows.push_back({kind_cell(kind.kind), std::string(name), kernels, total, fraction(total, all)});
  }
  return table;
}

}  // namespace

std::vector<Table> breakdown_tables(const DeviceEvidence& evidence) {
  return {row_table(evidence), stall_table(evidence), kind_table(evidence.breakdown),
          iteration_table(evidence), model_part_table(evidence.breakdown)};
}

}  // namespace ada
