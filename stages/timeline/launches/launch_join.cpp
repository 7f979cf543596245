#include "stages/timeline/launches/launch_join.hpp"

namespace ada {
namespace {

// Calls `use(left, right)` for each left record that has a right one of its key: of several, the last in the
// file. Both sorters are used up, which gives their memory back.
template <class Sorter, class Key, class Use>
void join_by_key(Sorter lefts, Sorter rights, Key key, Use use) {
  if (lefts.size() == 0) return;
  lefts.finish();
  rights.finish();
  auto right = rights.cursor();
  for (auto left = lefts.cursor(); left; left.advance()) {
    while (right && (*right).*key < (*left).*key) right.advance();
    if (right && (*right).*key == (*left).*key) use(*left, *right);
  }
}

}  // namespace

LaunchJoin::LaunchJoin(TimelineRecords& records, SortSpace& space)
    : records_(records), space_(space), dequeues_(space) {
  joining_queue_.start([this] {
    join_by_key(std::move(records_.dequeues), std::move(records_.enqueues), &QueueEvent::correlation,
                [&](const QueueEvent& dequeue, const QueueEvent& enqueue) {
                  dequeues_.add({dequeue.start, dequeue.end, enqueue.start, track_of(dequeue.thread),
                                 track_of(enqueue.thread)});
                });
    dequeues_.finish();
  });
  records.long_spans.finish();
}

LaunchSorter LaunchJoin::join(Links& links, bool replays_are_tasks) {
  ExternalSorter<TaskLaunch, ByKey<&TaskLaunch::launch>> by_launch(space_);
  const auto add = [&](const LinkPoint& task, const LinkPoint& call) {
    by_launch.add({task.time, call.time, call.time, call.time, task.thread, track_of(call.thread),
                   track_of(call.thread)});
  };
  join_by_key(std::move(links.targets), std::move(links.sources), &LinkPoint::id, add);
  for (auto span = records_.recording->spans.cursor(); replays_are_tasks && span; span.advance()) {
    const LinkPoint call{0, span->start, span->place};
    if (records_.facts[span->kind].call.replays_graph) add(call, call);
  }
  by_launch.finish();
  joining_queue_.finish();

  LaunchSorter by_task(space_);
  // By track: its latest dequeue, and the end of its latest long call of the runtime.
  std::vector<Dequeue> latest(records_.catalog->tracks.size(), Dequeue{});
  std::vector<Nanos> blocked_until(latest.size());
  auto dequeue = dequeues_.cursor();
  auto long_span = records_.long_spans.cursor();
  for (auto next = by_launch.cursor(); next; next.advance()) {
    TaskLaunch launch = *next;
    for (; dequeue && dequeue->start <= launch.launch; dequeue.advance()) latest[dequeue->track] = *dequeue;
    if (const Dequeue& around = latest[launch.launcher]; launch.launch < around.end) {
      launch.issue = around.issue;
      launch.issuer = around.issuer;
    }
    for (; long_span && long_span->start <= launch.launch; long_span.advance()) {
      if (records_.facts[long_span->kind].call.is_of_runtime)
        blocked_until[track_of(long_span->place)] = long_span->end;
    }
    if (blocked_until[launch.launcher] - launch.launch > blocking_call)
      launch.released = blocked_until[launch.launcher];
    by_task.add(launch);
  }
  by_task.finish();
  return by_task;
}

BackwardSorter join_backward(TimelineRecords& records, SortSpace& space) {
  BackwardSorter ends(space);
  join_by_key(std::move(records.backward.targets), std::move(records.backward.sources), &LinkPoint::id,
              [&](const LinkPoint& node, const LinkPoint& op) {
                const std::uint64_t pair = ends.size() / 2;
                ends.add({node.time, pair, records.catalog->places[node.thread].track, false});
                ends.add({op.time, pair, records.catalog->places[op.thread].track, true});
              });
  ends.finish();
  return ends;
}

}  // namespace ada
