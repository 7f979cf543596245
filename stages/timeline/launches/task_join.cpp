#include "stages/timeline/launches/task_join.hpp"

#include <algorithm>
#include <deque>

namespace ada {
namespace {

// Finds the timeline's task for each of the rows, which come in order of their starts.
class TaskMatcher {
 public:
  TaskMatcher(const SpillArray<LaunchedTask>& launched, const TimelineRecords& records, JoinCounts& counts)
      : launched_(launched), records_(records), counts_(counts) {}

  std::optional<LaunchedTask> take(const Span& row, int device, bool is_communication) {
    for (; next_ < launched_.size() && nearby_.size() < most_nearby; ++next_) {
      const LaunchedTask task = launched_[next_];
      if (task.span.start - tolerance > row.start) break;
      if (task.span.start + tolerance < row.start) {
        count_without_row(task);
      } else {
        nearby_.push_back(task);
      }
    }
    const auto distance = [&](const LaunchedTask& task) {
      const bool is_alike = communicates(records_.facts[task.span.kind].task) == is_communication &&
                            records_.threads[task.span.place].process.device == device;
      return is_alike ? std::max(std::abs(task.span.start - row.start), std::abs(task.span.end - row.end))
                      : forever;
    };
    std::optional<LaunchedTask> found;
    const auto nearest = std::ranges::min_element(nearby_, {}, distance);
    if (nearest != nearby_.end() && distance(*nearest) <= tolerance) {
      found = *nearest;
      nearby_.erase(nearest);
    }
    for (; !nearby_.empty() && nearby_.front().span.start + tolerance < row.start; nearby_.pop_front())
      count_without_row(nearby_.front());
    return found;
  }

  void finish() {
    for (const LaunchedTask& task : nearby_) count_without_row(task);
    for (; next_ < launched_.size(); ++next_) count_without_row(launched_[next_]);
  }

 private:
  static constexpr Nanos tolerance =
      2 * microsecond;  // a profiler may have passed its times through a double
  static constexpr std::size_t most_nearby = 1024;

  void count_without_row(const LaunchedTask& task) {
    if (records_.facts[task.span.kind].task == TaskRole::computing) ++counts_.only_in_timeline;
  }

  const SpillArray<LaunchedTask>& launched_;
  const TimelineRecords& records_;
  JoinCounts& counts_;
  std::uint64_t next_ = 0;
  std::deque<LaunchedTask> nearby_;
};

bool has_replays(const SpillArray<LaunchedTask>& launched, const TimelineRecords& records) {
  return std::ranges::any_of(records.facts, &LaunchTraits::is_in_graph, &KindFacts::launch) &&
         std::ranges::any_of(launched.all(), &LaunchedTask::is_replayed);
}

PlaceId place_in_step(const Span& row, const std::optional<LaunchedTask>& task, bool has_own_steps,
                      TaskIndex& index) {
  if (has_own_steps && !(task && task->is_replayed)) return row.place;
  return index.in_step(row.place, task ? task->step : index.steps.at(row.start));
}

void cover_steps(const std::vector<Window>& extents, TaskIndex& index) {
  for (PlaceId place = 0; place < extents.size(); ++place) {
    if (extents[place].from != forever)
      index.steps.cover(index.device_of(place), index.catalog->places[place].step, extents[place]);
  }
}

}  // namespace

JoinCounts join_tasks(const SpillArray<LaunchedTask>& launched, const ImportTarget& target, TaskList* tasks) {
  TaskIndex& index = target.index;
  StepIndex& steps = index.steps;
  const bool has_own_steps = index.contents.steps && !index.contents.is_from_timeline;
  const bool has_host_steps = !steps.host_steps().empty();
  // A table puts a graph's tasks into the step that captured the graph.
  const bool moves_rows = has_host_steps && !index.contents.is_from_timeline && launched.size() > 0 &&
                          (!has_own_steps || has_replays(launched, target.timeline));
  if (has_own_steps || has_host_steps)
    steps.origin = has_own_steps ? StepIndex::Origin::table : StepIndex::Origin::host_marks;
  index.contents.steps |= moves_rows;

  JoinCounts counts;
  TaskMatcher matcher(launched, target.timeline, counts);
  std::vector<Window> extents;  // by place
  for (auto next = target.tasks.spans.cursor(); next; next.advance()) {
    Span row = *next;
    const TaskRole role = index.places[row.place].role;
    const std::optional<LaunchedTask> task =
        launched.size() == 0 ? std::nullopt
                             : matcher.take(row, index.device_of(row.place), communicates(role));
    if (role == TaskRole::computing && !task) ++counts.only_in_table;
    if (moves_rows) {
      row.place = place_in_step(row, task, has_own_steps, index);
      target.recording.spans.add(row);
    }
    if (tasks != nullptr) tasks->push_back(row);
    if (tasks != nullptr && task) tasks->set_issue(task->issue, task->issuer, task->is_replayed);
    if (row.place >= extents.size()) extents.resize(row.place + 1, {forever, 0});
    extents[row.place].widen({row.start, row.end});
  }
  matcher.finish();
  if (!moves_rows) target.recording.spans.append(std::move(target.tasks.spans));
  cover_steps(extents, index);
  return counts;
}

}  // namespace ada
