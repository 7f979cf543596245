#pragma once

#include "stages/reduce/sketch.hpp"
#include "stages/tasks/task_store.hpp"
#include "stages/timeline/launches/gap_finder.hpp"

namespace ada {

// A kernel or a collective of a timeline, with its launch.
struct LaunchedTask {
  Span span;
  Nanos issue;  // negative without a launch
  StepNumber step;
  TrackId issuer;
  bool is_replayed;
};

// What one pass over a timeline's device tasks gives.
struct DeviceTasks {
  explicit DeviceTasks(SortSpace& space) : gaps(space), collectives(space) {}

  GapSorter gaps;
  CollectiveSorter collectives;
  std::int64_t tasks = 0;  // kernels and collectives
  std::int64_t launches = 0;
  std::int64_t replayed = 0;
  Nanos unseen_graphs = 0;  // how long graphs ran whose kernels were not recorded
  Nanos computing = 0;
  Nanos vendors_computing = 0;

  // By how much tasks start before their launch, which only unequal clocks explain.
  Durations leads;
  Sketch lead_sketch;
};

// Meets the tasks with their launches, and collectives with their parts. `launched` gets the tasks in order
// of their starts. With `keeps_links`, the timeline's recording gets the launches as links.
DeviceTasks sweep_devices(TimelineRecords& records, bool keeps_links, SortSpace& space, DeviceWork& work,
                          SpillArray<LaunchedTask>& launched);

}  // namespace ada
