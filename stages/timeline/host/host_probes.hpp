#pragma once

#include <functional>
#include <map>
#include <optional>
#include <vector>

#include "stages/model/device_work.hpp"
#include "stages/timeline/host/call_stacks.hpp"
#include "stages/timeline/launches/gap_finder.hpp"

namespace ada {

// Asks what the host was doing at a few instants, which are chosen before its spans are swept.
class HostProbes {
 public:
  // Gets the stacks when all spans that start by the probe's time are open.
  using Look = std::function<void(CallStacks&)>;

  void add(Nanos time, Look look) { probes_.emplace(time, std::move(look)); }

  // All spans that start before `time` are open.
  void look_until(Nanos time, CallStacks& stacks) {
    for (; !probes_.empty() && probes_.begin()->first < time; probes_.erase(probes_.begin()))
      probes_.begin()->second(stacks);
  }

 private:
  std::multimap<Nanos, Look> probes_;
};

// Lists a bounded number of the longest gaps by start. The probes fill in what the host did, so `longest`
// must stay in place until they have run. `clipped` gives as much of a gap as counts.
void list_longest_gaps(const Catalog& catalog, const GapSorter& sorted,
                       const std::function<std::optional<DeviceGap>(DeviceGap)>& clipped, HostProbes& probes,
                       std::vector<Gap>& longest);

}  // namespace ada
