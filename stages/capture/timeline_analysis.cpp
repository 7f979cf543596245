#include "stages/capture/timeline_analysis.hpp"

#include <algorithm>

namespace ada::capture {

bool TimelineAnalysis::start(const Filter& filter) {
  // The gap that ends a step may outlast the step's spans, so only --from and --to cut it.
  const FilterOptions by_time{.from = filter.options().from, .to = filter.options().to};
  const Window gap_window =
      device_windows.empty() ? filter.window() : Filter(by_time, *catalog, filter.origin()).window();
  sweep_.emplace(*catalog, facts, tasks.gaps,
                 HostSweep::Windows{filter.window(), gap_window, device_windows});
  return true;
}

void TimelineAnalysis::finish(Dump& /*dump*/, Profile& profile) {
  answers = std::move(*sweep_).finish();
  sweep_.reset();

  std::map<std::string_view, HostCall> by_name;
  for (const OpTotals& totals : profile.ops) {
    if (catalog->traits(totals.event).on_device) continue;
    HostCall& call = by_name[catalog->ops[totals.owner]];
    call = {catalog->ops[totals.owner], call.count + totals.count, call.total + totals.total,
            call.self + totals.self};
  }
  host_calls.clear();
  for (const auto& [name, call] : by_name) host_calls.push_back(call);
  std::ranges::stable_sort(host_calls, std::greater<>(), &HostCall::self);
}

std::vector<FreeTime> TimelineAnalysis::free_time() const {
  std::vector<FreeTime> lines;
  for (const auto& [blame, time] : answers.free_time) {
    const auto [device, cause, call, source] = blame;
    lines.push_back({std::to_string(device), static_cast<FreeCause>(cause), std::string(catalog->ops[call]),
                     std::string(catalog->details[source]), time});
  }
  std::ranges::sort(lines, {}, [](const FreeTime& line) {
    return std::tuple<Nanos, std::string_view, FreeCause, std::string_view, std::string_view>(
        -line.time, line.device, line.cause, line.call, line.source);
  });
  return lines;
}

}  // namespace ada::capture
