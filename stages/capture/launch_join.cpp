#include "stages/capture/launch_join.hpp"

#include <vector>

namespace ada::capture {
namespace {

struct Dequeue {
  Nanos start;
  Nanos end;
  Nanos issue;
  TrackId track;
  TrackId issuer;
};

// Calls `use(left, right)` for each left record that has a right one of its key: of several, the last in the
// file. Both sorters are used up, which gives their memory back.
template <class Sorter, class Key, class Use>
void join(Sorter lefts, Sorter rights, Key key, Use use) {
  lefts.finish();
  rights.finish();
  auto right = rights.cursor();
  for (auto left = lefts.cursor(); left; left.advance()) {
    while (right && (*right).*key < (*left).*key) right.advance();
    if (right && (*right).*key == (*left).*key) use(*left, *right);
  }
}

}  // namespace

LaunchSorter join_launches(TimelineEvents& timeline, SortSpace& space, bool keeps_links) {
  const auto track_of = [&](PlaceId thread) { return timeline.catalog.places[thread].track; };

  ExternalSorter<Dequeue, ByKey<&Dequeue::start>> dequeues(space);
  join(std::move(timeline.dequeues), std::move(timeline.enqueues), &QueueEvent::correlation,
       [&](const QueueEvent& dequeue, const QueueEvent& enqueue) {
         dequeues.add(
             {dequeue.start, dequeue.end, enqueue.start, track_of(dequeue.thread), track_of(enqueue.thread)});
       });
  dequeues.finish();

  ExternalSorter<TaskLaunch, ByKey<&TaskLaunch::launch>> by_launch(space);
  join(std::move(timeline.flow_ends), std::move(timeline.flow_starts), &FlowEnd::id,
       [&](const FlowEnd& task, const FlowEnd& call) {
         by_launch.add(
             {task.time, call.time, call.time, task.thread, track_of(call.thread), track_of(call.thread)});
       });
  by_launch.finish();

  LaunchSorter by_task(space);
  std::vector<Dequeue> latest(timeline.catalog.tracks.size(),
                              Dequeue{});  // a thread takes one task at a time
  auto dequeue = dequeues.cursor();
  for (auto next = by_launch.cursor(); next; next.advance()) {
    TaskLaunch launch = *next;
    for (; dequeue && dequeue->start <= launch.launch; dequeue.advance()) latest[dequeue->track] = *dequeue;
    if (const Dequeue& around = latest[launch.launcher]; launch.launch < around.end) {
      launch.issue = around.issue;
      launch.issuer = around.issuer;
    }
    by_task.add(launch);
    if (keeps_links) {
      timeline.dump.link_ends.add({launch.task_start, by_task.size(), track_of(launch.task_thread), false});
      timeline.dump.link_ends.add({launch.launch, by_task.size(), launch.launcher, true});
    }
  }
  by_task.finish();
  return by_task;
}

}  // namespace ada::capture
