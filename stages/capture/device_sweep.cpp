#include "stages/capture/device_sweep.hpp"

#include <boost/unordered/unordered_flat_map.hpp>

#include "stages/capture/collective_parts.hpp"
#include "stages/capture/step_clock.hpp"

namespace ada::capture {
namespace {

std::string step_text(std::int64_t step) { return step == no_step ? "" : std::to_string(step); }

// Makes the rows of a kernel table from a timeline's tasks.
class TaskRows {
 public:
  TaskRows(const TimelineEvents& timeline, const KernelTarget& target)
      : timeline_(timeline), target_(target), kinds_(timeline.kinds.size(), unknown) {
    Contents& contents = target.index.contents;
    contents.is_from_timeline = true;
    contents.steps = !timeline.host_steps.empty();
    contents.pipes = !timeline.pipe_totals.empty();
    if (contents.pipes) target.index.pipes = timeline.pipes;
  }

  void add(const Span& task, SpanRole role, std::int64_t step) {
    const RawKind& raw = timeline_.kinds[task.kind];
    const std::string_view name = timeline_.texts[raw.name];
    const Part part = part_of(name, role == SpanRole::collective ? "HCCL" : "");
    if (kinds_[task.kind] == unknown) kinds_[task.kind] = add_kind(task.kind);
    const auto [place, is_new] = places_.try_emplace({task.place, step, part, raw.op_type != no_name});
    if (is_new) {
      const Track& track = timeline_.catalog.tracks[timeline_.catalog.places[task.place].track];
      place->second =
          target_.index.add_place({.device = std::to_string(track.device),
                                   .stream = communicates(part) ? "" : std::to_string(track.thread),
                                   .step = step_text(step),
                                   .part = part,
                                   .has_type = raw.op_type != no_name});
    }
    target_.kernels.add({task.start, task.end, kinds_[task.kind], place->second}, name);
  }

 private:
  static constexpr KindId unknown = ~KindId{0};

  KindId add_kind(KindId id) {
    const Catalog& catalog = timeline_.catalog;
    const Kind& kind = catalog.kinds()[id];
    Index& index = target_.index;
    const std::uint32_t group = index.add_group(
        {catalog.ops[kind.owner], catalog.events()[kind.event], catalog.details[kind.detail]});
    index.contents.shapes |= kind.detail != no_name;
    if (const auto totals = timeline_.pipe_totals.find(id); totals != timeline_.pipe_totals.end()) {
      std::vector<PipeLoad>& loads = index.groups[group].loads;
      loads.resize(totals->second.size());
      std::ranges::transform(loads, totals->second, loads.begin(), [](PipeLoad a, PipeLoad b) {
        return PipeLoad{a.busy + b.busy, a.time + b.time};
      });
    }
    if (!target_.needs.names) return index.groups[group].kind_id;
    return index.add_named_kind(group, catalog.ops[kind.op],
                                index.catalog->add_arguments(catalog.arguments(kind.arguments)));
  }

  const TimelineEvents& timeline_;
  const KernelTarget& target_;
  std::vector<KindId> kinds_;
  boost::unordered_flat_map<std::tuple<PlaceId, std::int64_t, Part, bool>, PlaceId> places_;
};

class DeviceSweep {
 public:
  DeviceSweep(TimelineEvents& timeline, const TimelineFacts& facts, const LaunchSorter& launches,
              DeviceWork& work, DeviceTasks& result)
      : timeline_(timeline),
        facts_(facts),
        work_(work),
        result_(result),
        steps_(timeline.host_steps),
        launch_(launches.cursor()),
        splitter_(timeline.parts, facts.group_threads, result.collectives) {}

  void run(TaskRows* rows) {
    for (auto span = timeline_.other_spans.cursor(); span; span.advance()) {
      const SpanRole role = facts_.kinds[span->kind].role;
      if (role == SpanRole::vendors_computing) device_of(*span).vendors_computing.add(span->start, span->end);
      if (role != SpanRole::kernel && role != SpanRole::driver && role != SpanRole::collective) continue;
      const TaskLaunch* launch = launch_of(*span);
      if (role != SpanRole::driver) add_task(*span, role, launch);
      if (rows == nullptr && role != SpanRole::collective) continue;
      const std::int64_t step =
          steps_.step_of_task(span->start, launch == nullptr ? std::nullopt : std::optional(launch->issue));
      if (role == SpanRole::collective) add_collective(*span, step);
      if (rows != nullptr) rows->add(*span, role, step);
    }
    splitter_.finish();
    result_.gaps.finish();
    for (const auto& [number, device] : devices_) {
      result_.computing += device.computing.length();
      result_.vendors_computing += device.vendors_computing.length();
    }
  }

 private:
  struct Device {
    Nanos busy_until = -1;
    bool ends_with_short_kernel = false;
    IntervalUnion<> computing;
    IntervalUnion<> vendors_computing;
  };

  [[nodiscard]] int device_number(const Span& span) const {
    return timeline_.catalog.tracks[timeline_.catalog.places[span.place].track].device;
  }
  Device& device_of(const Span& span) { return devices_[device_number(span)]; }

  const TaskLaunch* launch_of(const Span& task) {
    if (std::exchange(launches_start_, task.start) != task.start) launches_now_.clear();
    for (; launch_ && launch_->task_start <= task.start; launch_.advance()) {
      if (launch_->task_start == task.start) launches_now_.try_emplace(launch_->task_thread, *launch_);
    }
    const auto found = launches_now_.find(task.place);
    return found == launches_now_.end() ? nullptr : &found->second;
  }

  void add_task(const Span& task, SpanRole role, const TaskLaunch* launch) {
    Device& device = device_of(task);
    ++result_.tasks;
    result_.launches += launch == nullptr ? 0 : 1;
    if (role == SpanRole::kernel) device.computing.add(task.start, task.end);
    if (device.busy_until >= 0 && task.start > device.busy_until) {
      DeviceGap gap{.start = device.busy_until,
                    .end = task.start,
                    .launch = -1,
                    .task = task.kind,
                    .device = device_number(task),
                    .follows_short_kernel = device.ends_with_short_kernel};
      if (launch != nullptr) {
        gap.issued = std::clamp(launch->issue, gap.start, gap.end);
        gap.launched = std::clamp(launch->launch, gap.issued, gap.end);
        std::tie(gap.launch, gap.issuer, gap.launcher) =
            std::tie(launch->launch, launch->issuer, launch->launcher);
      }
      result_.gaps.add(gap);
    }
    if (task.end <= device.busy_until) return;
    device.busy_until = task.end;
    device.ends_with_short_kernel = role == SpanRole::kernel && task.end - task.start < short_kernel;
  }

  void add_collective(const Span& span, std::int64_t step) {
    const RawKind& raw = timeline_.kinds[span.kind];
    Collective collective{.start = span.start,
                          .duration = span.end - span.start,
                          .group = work_.names.intern(facts_.group_names.at(span.place)),
                          .device = work_.names.intern(std::to_string(device_number(span))),
                          .step = step,
                          .bytes = raw.bytes};
    work_.set_name(collective, timeline_.texts[raw.name]);
    splitter_.add(collective, span.place);
  }

  TimelineEvents& timeline_;
  const TimelineFacts& facts_;
  DeviceWork& work_;
  DeviceTasks& result_;
  StepClock steps_;
  LaunchSorter::Cursor launch_;
  Nanos launches_start_ = -1;
  boost::unordered_flat_map<PlaceId, TaskLaunch>
      launches_now_;  // of the tasks that start then, by their thread
  CollectiveSplitter splitter_;
  std::map<int, Device> devices_;
};

}  // namespace

DeviceTasks sweep_devices(TimelineEvents& timeline, const TimelineFacts& facts, const LaunchSorter& launches,
                          SortSpace& space, DeviceWork& work, const KernelTarget* target) {
  timeline.other_spans.finish();
  timeline.parts.finish();
  DeviceTasks result(space);
  std::optional<TaskRows> rows;
  if (target != nullptr) rows.emplace(timeline, *target);
  DeviceSweep(timeline, facts, launches, work, result).run(rows ? &*rows : nullptr);
  return result;
}

}  // namespace ada::capture
