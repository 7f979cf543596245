#pragma once

#include "core/io/background_job.hpp"
#include "stages/timeline/records/records.hpp"

namespace ada {

// How a task came to the device.
struct TaskLaunch {
  Nanos task_start;
  Nanos launch;    // the host's call
  Nanos issue;     // when the program put it into the framework's queue; without a queue, the launch
  Nanos released;  // the launch or, if that call blocks, its end
  PlaceId task_thread;
  TrackId launcher;
  TrackId issuer;
};

using LaunchSorter = ExternalSorter<TaskLaunch, ByKey<&TaskLaunch::task_start>>;

// Joins the ends of links by their ids, their calls with the dequeues around them, and those with their
// enqueues. The timeline's tracks have been named, and the spans of its last layer are sorted.
class LaunchJoin {
 public:
  LaunchJoin(TimelineRecords& records, SortSpace& space);

  // Uses the links up. With `replays_are_tasks`, a call that replays a graph gets a launch of its own start
  // and thread.
  LaunchSorter join(Links& links, bool replays_are_tasks);

 private:
  struct Dequeue {
    Nanos start;
    Nanos end;
    Nanos issue;
    TrackId track;
    TrackId issuer;
  };

  [[nodiscard]] TrackId track_of(PlaceId thread) const { return records_.catalog->places[thread].track; }

  TimelineRecords& records_;
  SortSpace& space_;
  ExternalSorter<Dequeue, ByKey<&Dequeue::start>> dequeues_;
  BackgroundJob joining_queue_{"beside the joins"};
};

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
