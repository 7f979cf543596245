#pragma once

#include "core/io/spill_array.hpp"
#include "stages/capture/raw/torch_join.hpp"

namespace ada::capture::raw {

// What the host asked of the devices.
struct Submitted {
  explicit Submitted(SortSpace& space)
      : tasks(space),
        sub_tasks(space.budget(), Budget::Cache::lookups),
        collectives(space.budget(), Budget::Cache::results) {}

  Sorted<Submission> tasks;
  SpillArray<SubTask> sub_tasks;             // those of one task by their context
  SpillArray<CalledCollective> collectives;  // in the host's order
  Nanos latest = 0;                          // the start of the host's last call
};

// Emits CANN's calls, and gives each track the description and the launch of the calls around it. The
// sorters are used up.
void join_host(Sorted<Call> calls, Sorted<Detail> details, const RawMetadata& metadata,
               const TorchJoin& torch, TimelineEmitter& emitter, Problems& problems, Submitted& submitted);

}  // namespace ada::capture::raw
