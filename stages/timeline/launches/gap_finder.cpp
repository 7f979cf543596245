#include "stages/timeline/launches/gap_finder.hpp"

#include <algorithm>
#include <utility>

namespace ada {

void GapFinder::add(const Task& task) {
  const Span& span = task.span;
  const std::optional<Nanos> host_start = std::exchange(host_start_, std::nullopt);
  Device& device = devices_[task.device];
  const bool is_lead_in = host_start && task.launch != nullptr;
  const Nanos free_since = is_lead_in ? *host_start : device.busy_until;
  if (free_since >= 0 && span.start > free_since) {
    DeviceGap gap{.start = free_since,
                  .end = span.start,
                  .launch = -1,
                  .task = span.kind,
                  .device = task.device,
                  .is_lead_in = is_lead_in};
    // Around a graph's recorded kernels, the same wait covers the gaps between them.
    if (!task.is_in_graph && device.graph_seen_until < device.busy_until)
      gap.in_unseen_graph = device.graph_waits.length_before(span.start) - device.graph_waits_while_busy;
    if (const TaskLaunch* launch = task.launch) {
      // Without a queue, the program itself is in the launching call until that lets the task go.
      const bool is_queued = launch->issue != launch->launch;
      gap.issued = std::clamp(is_queued ? launch->issue : launch->released, gap.start, gap.end);
      gap.launched = std::clamp(launch->released, gap.issued, gap.end);
      gap.launch = launch->launch;
      gap.issue = launch->issue;
      gap.issuer = launch->issuer;
      gap.launcher = launch->launcher;
      const Window waiting{gap.launched, gap.end};
      for (const auto [from, to] : device.copies) gap.in_copies += waiting.clamp(to) - waiting.clamp(from);
    }
    gaps_.add(gap);
  }
  std::erase_if(device.copies, [&](Window copy) { return copy.to <= span.end; });
  if (task.is_in_graph) {
    device.graph_seen_until = std::max(device.graph_seen_until, span.end);
    if (span.start < device.latest_wait.to) device.latest_wait = {0, 0};
  }
  if (span.end <= device.busy_until) return;
  device.busy_until = span.end;
  device.graph_waits_while_busy = device.graph_waits.length_before(span.end);
}

void GapFinder::add_copy(int device, const Span& copy) {
  constexpr std::size_t most_copies = 4096;  // in one gap; later ones are not counted
  std::vector<Window>& copies = devices_[device].copies;
  if (!copies.empty() && copy.start <= copies.back().to) {
    copies.back().widen({copy.start, copy.end});
  } else if (copies.size() < most_copies) {
    copies.push_back({copy.start, copy.end});
  }
}

void GapFinder::add_graph_wait(int device_number, const Span& wait) {
  Device& device = devices_[device_number];
  if (device.graph_seen_until > wait.start) return;
  device.earlier_unseen_graphs += device.latest_wait.to - device.latest_wait.from;
  device.latest_wait = {wait.start, wait.end};
  device.graph_waits.add(wait.start, wait.end);
  if (wait.start <= device.busy_until)
    device.graph_waits_while_busy = device.graph_waits.length_before(device.busy_until);
}

Nanos GapFinder::time_of_unseen_graphs() const {
  Nanos time = 0;
  for (const auto& [number, device] : devices_)
    time += device.earlier_unseen_graphs + device.latest_wait.to - device.latest_wait.from;
  return time;
}

}  // namespace ada
