#include "stages/cpu_ops/totals.hpp"

#include <algorithm>
#include <cmath>
#include <map>

#include "grammars/cpu_ops/calls.hpp"
#include "stages/sort/dump.hpp"

namespace ada::cpu_op {
namespace {

void rank(std::vector<Total>& totals) {
  std::ranges::sort(totals, {},
                    [](const Total& total) { return std::pair(-total.milliseconds, total.name); });
}

}  // namespace

Totals::Totals(std::vector<Total> all_operators) : operators(std::move(all_operators)) {
  rank(operators);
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
  rank(types);
}

bool Details::start(const Filter& filter) {
  filter_ = &filter;
  return false;
}

void Details::finish(Dump& dump, Profile& profile) {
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
  dump.notes.tables.push_back(totals.type_table());
}

Table Totals::type_table() const {
  using Unit = Table::Unit;
  Table table{.key = "op_types",
              .title = "By op type",
              .columns = {{"type", "type", Unit::text},
                          {"operators", "operators", Unit::count},
                          {"count", "runs", Unit::count},
                          {"total_us", "total", Unit::time},
                          {"average_us", "average", Unit::time},
                          {"share", "share", Unit::share}}};
  for (const Total& type : types) {
    table.rows.push_back({std::string(type.name), type.operators, type.runs, type.milliseconds * millisecond,
                          type.average() * millisecond, share(type)});
  }
  return table;
}

}  // namespace ada::cpu_op
