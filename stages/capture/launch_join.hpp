#pragma once

#include "stages/capture/timeline_events.hpp"

namespace ada::capture {

// How a task came to the device.
struct TaskLaunch {
  Nanos task_start;
  Nanos launch;  // the host's call
  Nanos issue;   // when the program put it into torch_npu's queue; without a queue, the launch
  PlaceId task_thread;
  TrackId launcher;
  TrackId issuer;
};

using LaunchSorter = ExternalSorter<TaskLaunch, ByKey<&TaskLaunch::task_start>>;

// Joins the ends of flows by their ids, launches with the dequeues around them, and those with their
// enqueues. The timeline has been classified. With `keeps_links`, its dump gets the launches as links.
LaunchSorter join_launches(TimelineEvents& timeline, SortSpace& space, bool keeps_links);

}  // namespace ada::capture
