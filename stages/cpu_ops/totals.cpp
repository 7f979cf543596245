#include "stages/cpu_ops/totals.hpp"

#include <algorithm>
#include <cmath>
#include <map>

#include "grammars/cpu_ops/calls.hpp"
#include "stages/model/recording.hpp"

namespace ada::cpu_op {
namespace {

void sort_by_time(std::vector<Total>& totals) {
  std::ranges::sort(totals, {},
                    [](const Total& total) { return std::pair(-total.milliseconds, total.name); });
}

}  // namespace

Totals::Totals(std::vector<Total> all_operators) : operators(std::move(all_operators)) {
  sort_by_time(operators);
  std::map<std::string_view, Total> by_type;
  for (const Total& op : operators) {
    const std::string_view name = type_name(op.name);
    Total& type = by_type.try_emplace(name, Total{.name = name, .operators = 0}).first->second;
    ++type.operators;
    type.runs += op.runs;
    type.most_runs = std::max(type.most_runs, op.runs);
    type.milliseconds += op.milliseconds;
    milliseconds += op.milliseconds;
  }
  for (const auto& [name, type] : by_type) types.push_back(type);
  sort_by_time(types);
}

bool Details::start(const Filter& filter) {
  filter_ = &filter;
  return false;
}

void Details::finish(Recording& recording, Profile& profile) {
  if (!filter_->keeps_all()) {
    std::vector<Total> kept;
    for (const OpTotals& calls : profile.ops) {
      // Spans are in whole nanoseconds, so an operator that loses nothing keeps its finer sum.
      const Total& whole = operators_[calls.owner - 1];
      const double milliseconds = fraction(calls.total, millisecond);
      const bool is_whole = calls.count == whole.runs &&
                            std::abs(milliseconds - whole.milliseconds) <= fraction(calls.count, millisecond);
      kept.push_back(is_whole ? whole : Total{whole.name, calls.count, milliseconds});
    }
    operators_ = std::move(kept);
  }
  totals = Totals(std::move(operators_));
  recording.notes.tables.push_back(totals.type_table());
  recording.notes.file_tables.push_back(totals.operator_table());
}

Table Totals::operator_table() const {
  using Unit = Table::Unit;
  const auto all_rows = [this](const Table::RowHandler& handle) {
    for (const Total& op : operators) {
      handle({"Host", std::string(type_name(op.name)), std::string(short_name(op.name)), std::string(op.name),
              op.runs, op.milliseconds, op.average(), share(op), "Default", Table::Cell()});
    }
  };
  return {.key = "operators",
          .columns = {{"", "", Unit::text, "op_side"},
                      {"type", "", Unit::text, "op_type"},
                      {"name", "", Unit::text, "op_name"},
                      {"full_name", "", Unit::text, "full_op_name"},
                      {"count", "", Unit::count, "op_occurrences"},
                      {"total_ms", "", Unit::number, "op_total_time(ms)"},
                      {"average_ms", "", Unit::number, "op_avg_time(ms)"},
                      {"share", "", Unit::share, "total_proportion"},
                      {"", "", Unit::text, "subgraph"},
                      {"", "", Unit::text, "pid"}},
          .all_rows = all_rows};
}

Table Totals::type_table() const {
  using Unit = Table::Unit;
  Table table{.key = "op_types",
              .title = "By op type",
              .columns = {{"type", "type", Unit::text, "op_type"},
                          {"operators", "operators", Unit::count},
                          {"count", "runs", Unit::count, "type_occurrences"},
                          {"", "", Unit::count, "execution_frequency(per-step)"},
                          {"total_us", "total", Unit::time},
                          {"", "", Unit::number, "total_compute_time"},
                          {"average_us", "average", Unit::time},
                          {"", "", Unit::number, "avg_time(ms)"},
                          {"share", "share", Unit::share, "percent"}}};
  for (const Total& type : types) {
    const std::int64_t runs_per_step = type.runs == 0 ? 0 : type.runs / type.most_runs;
    table.rows.push_back({std::string(type.name), type.operators, type.runs, runs_per_step,
                          type.milliseconds * millisecond, type.milliseconds, type.average() * millisecond,
                          type.average(), share(type)});
  }
  return table;
}

}  // namespace ada::cpu_op
