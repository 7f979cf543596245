#include "stages/steps/notes.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "core/text/text.hpp"
#include "core/time/durations.hpp"
#include "stages/steps/queries.hpp"

namespace ada::step {
namespace {

constexpr std::int64_t most_chart_points = 1000;
constexpr double least_share_of_a_finding = 0.1;

double share_of(Count part, Count whole) {
  return whole <= 0 ? 0 : static_cast<double>(part) / static_cast<double>(whole);
}

Nanos nanos_of(Count count) {
  return static_cast<Nanos>(std::clamp<Count>(count * nanos_per_count, -forever, forever));
}

// How much of the phase lies under at least one reduce.
Count covered(const Columns& columns, const Cells& row, const Interval& phase) {
  std::vector<std::pair<Count, Count>> spans;
  spans.reserve(columns.reduces.size());
  for (const Interval& reduce : columns.reduces) spans.emplace_back(row[reduce.start], row[reduce.end]);
  std::ranges::sort(spans);
  IntervalUnion<Count> reduces;
  const auto within_phase = [&](Count time) {
    return std::max<Count>(0, std::min(time, row[phase.end]) - row[phase.start]);
  };
  for (const auto& [start, end] : spans) reduces.add(within_phase(start), within_phase(end));
  return reduces.length();
}

// The average row will not do: a step that lacks a reduce has 0 for its points, which spoils their mean.
double communication_share(const StepTable& table, const Interval& phase) {
  Count part = 0;
  Count whole = 0;
  for (std::int64_t number = std::min<std::int64_t>(2, table.size()); number <= table.size(); ++number) {
    const Cells row = table.row(number);
    part += covered(table.columns(), row, phase);
    whole += std::max<Count>(0, row[phase.end] - row[phase.start]);
  }
  return share_of(part, whole);
}

// The stored average of a single step is all zeros.
Cells average_of(const StepTable& steps) {
  const Cells average = steps.row(0);
  return steps.size() == 1 && average[steps.columns().step.duration] == 0 ? steps.row(1) : average;
}

Verdict verdict_of(const StepTable& steps) {
  const Columns& columns = steps.columns();
  const Cells average = average_of(steps);
  Verdict verdict{.headline = fmt::format("{}. The average step takes {}", counted(steps.size(), "step"),
                                          duration_text(nanos_of(average[columns.step.duration])))};
  for (const Interval& phase : columns.phases) {
    const std::string& name = columns.names[phase.duration];
    std::string_view meaning =
        &phase == columns.phases.data() ? "between steps, before the forward pass" : "in the forward pass";
    if (name == "fp_and_bp") meaning = "in the forward and backward passes";
    if (name == "tail") meaning = "after the backward pass";
    verdict.lines.push_back({nanos_of(average[phase.duration]), fmt::format("{} ({})", meaning, name)});
  }
  std::ranges::stable_sort(verdict.lines, std::greater<>(), &Verdict::Line::time);
  return verdict;
}

// Of each column, over all steps.
std::vector<ColumnStats> stats_of_columns(const StepTable& steps) {
  std::vector<ColumnStats> ranges(steps.columns().names.size());
  for (std::int64_t number = 1; number <= steps.size(); ++number) {
    for (std::size_t column = 0; const Count value : steps.row(number)) ranges[column++].add(number, value);
  }
  return ranges;
}

// One table of the phases and the whole step, and one of the reduces, the longest first.
std::vector<Table> tables_of(const StepTable& steps) {
  const Columns& columns = steps.columns();
  const std::vector<ColumnStats> ranges = stats_of_columns(steps);
  const Cells average = average_of(steps);

  const auto table_of = [&](std::string key, std::string title, const char* item,
                            std::span<const Interval> intervals) {
    using Unit = Table::Unit;
    Table table{.key = std::move(key),
                .title = std::move(title),
                .columns = {{item, item, Unit::text},
                            {"average_us", "average", Unit::time},
                            {"share", "of step", Unit::share},
                            {"min_us", "shortest", Unit::time},
                            {"max_us", "longest", Unit::time},
                            {"max_step", "in step", Unit::count}}};
    for (const auto& [column, start, end] : intervals) {
      const ColumnStats& range = ranges[column];
      table.rows.push_back({columns.names[column], nanos_of(average[column]),
                            share_of(average[column], average[columns.step.duration]), nanos_of(range.lowest),
                            nanos_of(range.highest), range.highest_row});
    }
    return table;
  };

  std::vector<Interval> phases = columns.phases;
  phases.push_back(columns.step);
  std::vector<Table> tables{
      table_of("step_phases", "Phases of " + counted(steps.size(), "step"), "phase", phases)};
  std::vector<Interval> reduces = columns.reduces;
  std::ranges::stable_sort(reduces, std::greater<>(),
                           [&](const Interval& reduce) { return average[reduce.duration]; });
  if (!reduces.empty())
    tables.push_back(table_of("step_reduces", "Reduces, which overlap the phases", "reduce", reduces));
  return tables;
}

// A long run is thinned to the slowest step of each group, so that no spike is lost.
Chart phase_chart(const StepTable& steps) {
  const Columns& columns = steps.columns();
  Chart chart{.title = "Phases over steps", .axis = "step", .unit = "ms"};
  for (const Interval& phase : columns.phases) chart.lines.push_back({.name = columns.names[phase.duration]});
  chart.lines.push_back({.name = "total"});
  const std::vector<ColumnStats> groups = stats_by_group(steps, columns.step.duration, most_chart_points);
  if (const std::int64_t length = groups.front().last; length > 1)
    chart.title += fmt::format(", the slowest of every {}", fmt::group_digits(length));
  for (const ColumnStats& group : groups) {
    const Cells row = steps.row(group.highest_row);
    chart.labels.push_back(std::to_string(group.highest_row));
    for (std::size_t i = 0; i < columns.phases.size(); ++i)
      chart.lines[i].values.push_back(time_of(row[columns.phases[i].duration]));
    chart.lines.back().values.push_back(time_of(row[columns.step.duration]));
  }
  return chart;
}

}  // namespace

std::vector<Finding> findings_of(const StepTable& table) {
  const Columns& columns = table.columns();
  const Cells average = table.row(0);
  std::vector<Finding> findings;
  const auto look = [&](const char* key, const Interval& phase, const auto& explain) {
    const double share = share_of(average[phase.duration], average[columns.step.duration]);
    if (share < least_share_of_a_finding) return;
    findings.push_back({key,
                        fmt::format("{} takes {} of the average step. {}", columns.names[phase.duration],
                                    percent_text(share), explain()),
                        share});
  };
  look("step_interval", columns.phases.front(),
       [] { return "The device waits between steps, usually for input data or for the host."; });
  if (const Interval& last = columns.phases.back(); columns.names[last.duration] == "tail") {
    look("step_tail", last, [&]() -> std::string {
      if (columns.reduces.empty()) return "In this phase, gradients are gathered and weights are updated.";
      return fmt::format("Reduces run during {} of this phase.",
                         percent_text(communication_share(table, last)));
    });
  }
  std::ranges::stable_sort(findings, std::greater<>(), &Finding::figure);
  return findings;
}

std::optional<std::string> average_warning(const StepTable& table) {
  const std::vector<ColumnStats> ranges = stats_of_columns(table);
  const Cells average = average_of(table);
  for (const Interval& phase : table.columns().phases) {
    const ColumnStats& range = ranges[phase.duration];
    if (range.lowest <= average[phase.duration] && average[phase.duration] <= range.highest) continue;
    return fmt::format(
        "the stored average of {} does not match the table's {}. Rows may have been removed. The stored "
        "averages are shown",
        table.columns().names[phase.duration], counted(table.size(), "step"));
  }
  return std::nullopt;
}

Notes notes_of(const StepTable& table, bool is_filtered) {
  Notes notes{.verdict = verdict_of(table),
              .findings = findings_of(table),
              .tables = tables_of(table),
              .charts = {phase_chart(table)}};
  notes.replaces_owners = !is_filtered;
  if (is_filtered) {
    constexpr std::string_view remark = " (filters do not apply)";
    notes.verdict->headline += remark;
    for (Finding& finding : notes.findings) finding.text += remark;
    for (Table& part : notes.tables) part.title += remark;
    notes.charts.front().title += remark;
  }
  return notes;
}

}  // namespace ada::step
