#include "sinks/tables/summary_csv.hpp"

#include <algorithm>
#include <vector>

#include "sinks/reporters.hpp"
#include "sinks/tables/table_csv.hpp"
#include "stages/reduce/ranking.hpp"

namespace ada {
namespace {

// The total that w-percent is a share of.
Nanos whole_of(std::span<const EventTotal> events, std::span<const std::string_view> whole_events) {
  for (const std::string_view name : whole_events) {
    const auto found = std::ranges::find(events, name, &EventTotal::event);
    if (found != events.end() && found->total != 0) return found->total;
  }
  return 0;
}

std::vector<EventTotal> event_totals(const Profile& profile) {
  const Catalog& catalog = *profile.catalog;
  std::vector<OpTotals> sums(catalog.events().size());
  for (const OpTotals& totals : profile.ops) {
    OpTotals& sum = sums[totals.event];
    sum.event = totals.event;
    sum.count += totals.count;
    sum.total += totals.total;
    sum.first_index = std::min(sum.first_index, totals.first_index);
  }
  std::ranges::sort(sums, {}, &OpTotals::first_index);
  std::vector<EventTotal> events;
  for (const OpTotals& sum : sums) {
    if (sum.count > 0 && is_ranked(catalog, sum.event)) {
      events.push_back({std::string(catalog.events()[sum.event]), sum.count, sum.total});
    }
  }
  return events;
}

}  // namespace

Table event_table(std::span<const EventTotal> events, std::span<const std::string_view> whole_events) {
  using Unit = Table::Unit;
  Table table{.key = "summary",
              .columns = {{"event", "", Unit::text, "event"},
                          {"count", "", Unit::count, "count"},
                          {"avg_us", "", Unit::number, "avg(us)"},
                          {"total_us", "", Unit::time, "total(us)"},
                          {"share", "", Unit::share, "w-percent"}}};
  const Nanos whole = whole_of(events, whole_events);
  for (const auto& [event, count, total] : events)
    table.rows.push_back({event, count, average_micros(total, count), total, fraction(total, whole)});
  return table;
}

double average_micros(Nanos total, std::int64_t count) {
  return static_cast<double>(total) / (static_cast<double>(count) * microsecond);
}

Table summary_table(const Profile& profile) {
  return event_table(event_totals(profile), profile.catalog->whole_events);
}

std::unique_ptr<Sink> make_summary_sink(const ReportContext& context) {
  StagedFile& file = context.files.open(context.files.name("summary", ".csv"));
  return std::make_unique<FinalSink>(
      [&file](const Profile& profile) { write_csv(summary_table(profile), file, exact_csv()); });
}

}  // namespace ada
