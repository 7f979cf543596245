#include "stages/timeline/launches/device_sweep.hpp"

#include <boost/unordered/unordered_flat_map.hpp>

#include <algorithm>

#include "stages/timeline/launches/collective_splitter.hpp"

namespace ada {
namespace {

// Finds the launches of tasks that come in order of their starts.
class LaunchFinder {
 public:
  explicit LaunchFinder(LaunchSorter launches) : launches_(std::move(launches)), next_(launches_.cursor()) {}

  const TaskLaunch* of(const Span& task) {
    for (; next_ && next_->task_start <= task.start; next_.advance()) {
      if (next_->task_thread >= latest_.size()) latest_.resize(next_->task_thread + 1, {.task_start = -1});
      if (TaskLaunch& latest = latest_[next_->task_thread]; latest.task_start != next_->task_start)
        latest = *next_;
    }
    return task.place < latest_.size() && latest_[task.place].task_start == task.start ? &latest_[task.place]
                                                                                       : nullptr;
  }

 private:
  LaunchSorter launches_;
  LaunchSorter::Cursor next_;
  std::vector<TaskLaunch> latest_;  // by the thread of its task
};

std::optional<Nanos> start_of_first_step(const StepIndex& steps) {
  std::optional<Nanos> start;
  for (const auto& [number, time] : steps.host_steps()) start = std::min(start.value_or(forever), time.from);
  return start;
}

class DeviceSweep {
 public:
  DeviceSweep(TimelineRecords& records, SortSpace& space, bool keeps_links, DeviceWork& work,
              SpillArray<LaunchedTask>& launched, DeviceTasks& result)
      : records_(records),
        keeps_links_(keeps_links),
        work_(work),
        launched_(launched),
        result_(result),
        join_(records, space),
        launches_(join_.join(records.launches, std::ranges::any_of(records.facts, &CallTraits::replays_graph,
                                                                   &KindFacts::call))),
        gaps_(result.gaps, start_of_first_step(work.step_index)),
        splitter_(result.collectives) {}

  void run() {
    for (auto span = records_.recording->spans.cursor(); span; span.advance())
      add(*span, records_.facts[span->kind]);
    splitter_.finish();
    result_.unseen_graphs = gaps_.time_of_unseen_graphs();
    result_.gaps.finish();
    for (const auto& [number, device] : devices_) {
      result_.computing += device.computing.length();
      result_.vendors_computing += device.vendors_computing.length();
    }
  }

 private:
  struct Device {
    IntervalUnion<> computing;
    IntervalUnion<> vendors_computing;
    std::optional<TaskLaunch> replay;  // of the graph that it started last
  };

  [[nodiscard]] TrackId track_of(const Span& span) const {
    return records_.catalog->places[span.place].track;
  }
  [[nodiscard]] int device_of(const Span& span) const {
    return records_.catalog->tracks[track_of(span)].device;
  }

  void add(const Span& span, const KindFacts& kind) {
    switch (kind.role) {
      case SpanRole::kernel:
      case SpanRole::collective:
        add_task(span, kind);
        break;
      case SpanRole::collective_part:
        splitter_.add({span.start, span.end, records_.threads[span.place].group_thread.value_or(span.place),
                       span.place, kind.part, kind.peer});
        break;
      case SpanRole::graph_start:
        if (const TaskLaunch* launch = link(span, launch_of(span)))
          devices_[device_of(span)].replay = *launch;
        break;
      case SpanRole::graph_wait:
        gaps_.add_graph_wait(device_of(span), span);
        break;
      case SpanRole::vendors_computing:
        devices_[device_of(span)].vendors_computing.add(span.start, span.end);
        break;
      case SpanRole::host_call:
        if (const TaskLaunch* launch = kind.call.replays_graph ? launches_.of(span) : nullptr)
          replay_call_ = *launch;
        break;
      default:
        if (kind.role == SpanRole::copy) gaps_.add_copy(device_of(span), span);
        if (keeps_links_) link(span, launches_.of(span));
    }
  }

  // Most timelines have a launch for every task, and are spared the second join.
  const TaskLaunch* launch_of(const Span& task) {
    if (const TaskLaunch* launch = launches_.of(task)) return launch;
    if (!connections_) connections_.emplace(join_.join(records_.connections, false));
    return connections_->of(task);
  }

  const TaskLaunch* link(const Span& task, const TaskLaunch* launch) {
    if (keeps_links_ && launch != nullptr) {
      auto& ends = records_.recording->link_ends;
      const std::uint64_t id = (ends.size() / 2) + 1;
      ends.add({task.start, id, track_of(task), false});
      ends.add({launch->launch, id, launch->launcher, true});
    }
    return launch;
  }

  void add_task(const Span& span, const KindFacts& kind) {
    Device& device = devices_[device_of(span)];
    // A replayed task keeps the link of the call that captured the graph, long before.
    const std::optional<TaskLaunch>& replay = device.replay ? device.replay : replay_call_;
    const bool takes_replay = kind.launch.is_in_graph && replay;
    const bool is_replayed = takes_replay || kind.launch.is_replayed;
    const TaskLaunch* launch = link(span, takes_replay ? &*replay : launch_of(span));
    const std::optional<Nanos> issue = launch == nullptr ? std::nullopt : std::optional(launch->issue);
    const StepNumber step =
        kind.launch.predates_profile ? no_step : work_.step_index.of_task(span.start, issue);
    launched_.push_back(
        {span, issue.value_or(-1), step, launch == nullptr ? 0 : launch->issuer, is_replayed});
    if (kind.task == TaskRole::driver) return;

    ++result_.tasks;
    result_.launches += launch == nullptr ? 0 : 1;
    result_.replayed += is_replayed ? 1 : 0;
    if (launch != nullptr && launch->launch > span.start) {
      result_.leads.add(launch->launch - span.start);
      result_.lead_sketch.add(launch->launch - span.start);
    }
    gaps_.add({span, device_of(span), kind.launch.is_in_graph || is_replayed, launch});
    if (kind.role == SpanRole::kernel) {
      device.computing.add(span.start, span.end);
    } else {
      add_collective(span, kind, step);
    }
  }

  void add_collective(const Span& span, const KindFacts& kind, StepNumber step) {
    Collective collective{.start = span.start,
                          .duration = span.end - span.start,
                          .group = work_.names.intern(records_.texts[kind.group]),
                          .device = work_.names.intern(std::to_string(device_of(span))),
                          .step = step,
                          .bytes = kind.bytes};
    work_.set_name(collective, {records_.texts[kind.name_start], kind.serial, records_.texts[kind.name_end]});
    splitter_.add(collective, span.place);
  }

  TimelineRecords& records_;
  bool keeps_links_;
  DeviceWork& work_;
  SpillArray<LaunchedTask>& launched_;
  DeviceTasks& result_;
  LaunchJoin join_;
  LaunchFinder launches_;
  std::optional<LaunchFinder> connections_;
  GapFinder gaps_;
  CollectiveSplitter splitter_;
  std::map<int, Device> devices_;
  std::optional<TaskLaunch> replay_call_;  // the latest
};

}  // namespace

DeviceTasks sweep_devices(TimelineRecords& records, bool keeps_links, SortSpace& space, DeviceWork& work,
                          SpillArray<LaunchedTask>& launched) {
  DeviceTasks result(space);
  DeviceSweep(records, space, keeps_links, work, launched, result).run();
  return result;
}

}  // namespace ada
