#pragma once

#include "stages/capture/raw/aicpu_join.hpp"
#include "stages/capture/raw/detail_rows.hpp"
#include "stages/capture/raw/host_join.hpp"

namespace ada::capture::raw {

// Where the tasks that ran go.
struct RunTargets {
  TimelineEmitter& emitter;
  Sorted<PartRun>& parts;
  AicpuJoin& aicpu;
  Problems& problems;
  RawDetailRows* table;  // null unless the vendor's table is asked for
  std::vector<std::string>& warnings;
};

// Pairs the logs into runs, and gives each its counters and what the host said of it. The sorters are used
// up.
void join_devices(Sorted<Log> logs, Sorted<Counters> counters, Submitted& submitted,
                  const RawMetadata& metadata, const RunTargets& targets);

// Emits each run of a collective, which lasts as long as its parts on the main stream, and those parts.
void join_collectives(Sorted<PartRun> parts, const SpillArray<CalledCollective>& collectives,
                      const RawMetadata& metadata, TimelineEmitter& emitter, TrafficSums& traffic,
                      RawDetailRows* table);

}  // namespace ada::capture::raw
