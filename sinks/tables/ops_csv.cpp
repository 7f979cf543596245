#include "sinks/tables/ops_csv.hpp"

#include "sinks/reporters.hpp"
#include "sinks/tables/summary_csv.hpp"
#include "sinks/tables/table_csv.hpp"

namespace ada {

Table::Cells ops_cells(std::string_view owner, std::string_view event, Phase phase, const Calls& calls,
                       const Sketch& durations) {
  const auto percentile = [&](int percent) { return durations.percentile(percent, calls.min, calls.max); };
  return {std::string(owner),
          std::string(event),
          std::string(name_of(phase)),
          calls.count,
          calls.total,
          calls.self,
          calls.first_self,
          calls.first,
          calls.count > 1 ? average_micros(calls.total - calls.first, calls.count - 1) : Table::Cell(),
          calls.min,
          percentile(50),
          percentile(90),
          percentile(99),
          calls.max};
}

const std::vector<Table::Column>& ops_columns() {
  using Unit = Table::Unit;
  static const std::vector<Table::Column> columns{{"op", "", Unit::text, "op"},
                                                  {"event", "", Unit::text, "event"},
                                                  {"phase", "", Unit::text, "phase"},
                                                  {"count", "", Unit::count, "count"},
                                                  {"total_us", "", Unit::time, "total(us)"},
                                                  {"self_us", "", Unit::time, "self(us)"},
                                                  {"first_self_us", "", Unit::time, "first_self(us)"},
                                                  {"first_us", "", Unit::time, "first(us)"},
                                                  {"steady_avg_us", "", Unit::number, "steady_avg(us)"},
                                                  {"min_us", "", Unit::time, "min(us)"},
                                                  {"p50_us", "", Unit::time, "p50(us)"},
                                                  {"p90_us", "", Unit::time, "p90(us)"},
                                                  {"p99_us", "", Unit::time, "p99(us)"},
                                                  {"max_us", "", Unit::time, "max(us)"}};
  return columns;
}

Table ops_table(const Profile& profile) {
  const auto all_rows = [&profile](const Table::RowHandler& handle) {
    const Catalog& catalog = *profile.catalog;
    for (const std::size_t i : profile.by_self_time()) {
      const OpTotals& totals = profile.ops[i];
      handle(ops_cells(catalog.ops[totals.owner], catalog.events()[totals.event],
                       catalog.traits(totals.event).phase, totals, profile.sketches[i]));
    }
  };
  return {.key = "ops", .columns = ops_columns(), .all_rows = all_rows};
}

std::unique_ptr<Sink> make_ops_sink(const ReportContext& context) {
  StagedFile& file = context.files.open(context.files.name("ops", ".csv"));
  return std::make_unique<FinalSink>(
      [&file](const Profile& profile) { write_csv(ops_table(profile), file, exact_csv()); });
}

}  // namespace ada
