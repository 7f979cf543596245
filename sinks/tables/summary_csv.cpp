#include "sinks/tables/summary_csv.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "core/text/text.hpp"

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

}  // namespace

std::string average_text(Nanos total, std::int64_t count) {
  return shortest_text(static_cast<double>(total) / (static_cast<double>(count) * microsecond));
}

std::string summary_csv(std::span<const EventTotal> events, std::span<const std::string_view> whole_events) {
  const Nanos whole = whole_of(events, whole_events);
  std::string text = "event,count,avg(us),total(us),w-percent\r\n";
  for (const auto& [event, count, total] : events) {
    text += fmt::format("{},{},{},{},{}\r\n", csv_cell(event), count, average_text(total, count),
                        micros_text(total), shortest_text(fraction(total, whole)));
  }
  return text;
}

}  // namespace ada
