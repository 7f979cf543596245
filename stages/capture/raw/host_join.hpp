#pragma once

#include "core/io/spill_array.hpp"
#include "stages/capture/raw/delivery.hpp"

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
};

// Delivers CANN's calls, and gives each track the description and the launch of the calls around it. The
// sorters are used up.
void join_host(Sorted<Call> calls, Sorted<Detail> details, const Background& background, Delivery& delivery,
               Problems& problems, Submitted& submitted);

}  // namespace ada::capture::raw
