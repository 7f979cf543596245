#pragma once

#include <functional>
#include <map>
#include <optional>
#include <vector>

#include "stages/timeline/host/free_time_blame.hpp"
#include "stages/timeline/host/host_probes.hpp"
#include "stages/timeline/host/sync_costs.hpp"
#include "stages/timeline/host/task_owners.hpp"

namespace ada {

struct HostAnswers : BlamedTime {
  std::map<SyncSite, SyncTime> syncs;
  std::vector<Gap> longest_gaps;
  std::vector<OwnedTime> device_time;
};

// One pass over the host's spans, beside the gaps and the points at which kernels were issued. All come in
// order of time, so only the open spans are held.
class HostSweep {
 public:
  struct Setup {
    const Catalog& catalog;
    std::span<const KindFacts> facts;
    const Budget& budget;
    const GapSorter& gaps;
    const IssueSorter& issues;
    const BackwardSorter& backward;
    HostProbes& probes;
    Window syncs;
    std::function<std::optional<DeviceGap>(DeviceGap)> clipped;  // as much of a gap as counts
    std::function<std::int32_t(const DeviceGap&)> scope_of;
    TaskLaunchers* launchers = nullptr;
  };

  explicit HostSweep(const Setup& setup);

  // All rows of the timeline, in report order.
  void add(std::span<const Row> rows);
  HostAnswers finish(const Durations& unlaunched) &&;

 private:
  void catch_up(Nanos time);

  Setup setup_;
  GapSorter::Cursor gap_;
  CallStacks stacks_;
  std::vector<Gap> longest_gaps_;
  FreeTimeBlame blame_;
  SyncCosts syncs_;
  TaskOwners owners_;
};

}  // namespace ada
