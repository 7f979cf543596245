#pragma once

#include "stages/timeline/records.hpp"

namespace ada {

// How a task came to the device.
struct TaskLaunch {
  Nanos task_start;
  Nanos launch;  // the host's call
  Nanos issue;   // when the program put it into the framework's queue; without a queue, the launch
  PlaceId task_thread;
  TrackId launcher;
  TrackId issuer;
  bool is_connection;  // so it gives way to a launch of the same task
};

using LaunchSorter = ExternalSorter<TaskLaunch, ByKey<&TaskLaunch::task_start>>;

// Joins the ends of launches by their ids, launches with the dequeues around them, and those with their
// enqueues. The timeline's tracks have been named. With `replays_are_tasks`, a call that replays a graph gets
// a launch of its own start and thread.
LaunchSorter join_launches(TimelineRecords& records, SortSpace& space, bool replays_are_tasks);

// A forward op or its backward node.
struct BackwardEnd {
  Nanos time;
  std::uint64_t pair;  // numbered from 0
  TrackId track;
  bool is_forward;
};

using BackwardSorter = ExternalSorter<BackwardEnd, ByKey<&BackwardEnd::time>>;

BackwardSorter join_backward(TimelineRecords& records, SortSpace& space);

}  // namespace ada
