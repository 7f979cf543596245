#pragma once

#include "stages/capture/raw/aicpu_join.hpp"
#include "stages/capture/raw/host_join.hpp"

namespace ada::capture::raw {

// Where the tasks that ran go.
struct RunTargets {
  Delivery& delivery;
  Sorted<PartRun>& parts;
  AicpuJoin& aicpu;
  Problems& problems;
};

// Pairs the logs into runs, and gives each its counters and what the host said of it. The sorters are used
// up.
void join_devices(Sorted<Log> logs, Sorted<Counters> counters, Submitted& submitted,
                  const Background& background, const RunTargets& targets);

}  // namespace ada::capture::raw
