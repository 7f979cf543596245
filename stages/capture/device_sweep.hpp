#pragma once

#include <map>

#include "stages/capture/kernels.hpp"
#include "stages/capture/launch_join.hpp"
#include "stages/capture/timeline_catalog.hpp"

namespace ada::capture {

// A stretch in which a device is free, with the launch of the task that ends it.
struct DeviceGap {
  Nanos start;
  Nanos issued;    // until here, the program had not asked for that task
  Nanos launched;  // until here, it waited in the queue
  Nanos end;
  Nanos launch;  // unclamped; negative without a launch
  TrackId issuer;
  TrackId launcher;
  KindId task;
  std::int32_t device;
  bool follows_short_kernel;

  // Where each FreeCause begins and ends.
  [[nodiscard]] std::array<Window, free_cause_names.size()> parts() const {
    if (launch < 0) return {{{end, end}, {end, end}, {end, end}, {start, end}}};
    return {{{start, issued}, {issued, launched}, {launched, end}, {end, end}}};
  }
};

// A launch takes the host about this long, so a shorter kernel cannot hide the next one's.
inline constexpr Nanos short_kernel = 10 * microsecond;

using GapSorter = ExternalSorter<DeviceGap, ByKey<&DeviceGap::start>>;

struct DeviceTasks {
  explicit DeviceTasks(SortSpace& space) : gaps(space), collectives(space) {}

  GapSorter gaps;
  CollectiveSorter collectives;
  std::int64_t launches = 0;  // of kernels and collectives
  std::int64_t tasks = 0;
  Nanos computing = 0;
  Nanos vendors_computing = 0;
};

// Where the tasks go if the capture has no kernel table.
struct KernelTarget {
  Index& index;
  Kernels& kernels;
  Needs needs;
};

// One pass over a timeline's device tasks, beside their launches.
DeviceTasks sweep_devices(TimelineEvents& timeline, const TimelineFacts& facts, const LaunchSorter& launches,
                          SortSpace& space, DeviceWork& work, const KernelTarget* target);

}  // namespace ada::capture
