#include "stages/timeline/timeline_builder.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "core/text/text.hpp"
#include "stages/timeline/gap_spans.hpp"
#include "stages/timeline/task_join.hpp"
#include "stages/timeline/task_rows.hpp"

namespace ada {
namespace {

// So that the timeline calls a lone device what the table calls it.
std::optional<int> only_device_of(const TaskIndex& index) {
  const std::vector<Track>& tracks = index.catalog->tracks;
  const auto is_of_first = [&](const Track& track) { return track.device == tracks.front().device; };
  return !tracks.empty() && std::ranges::all_of(tracks, is_of_first) ? std::optional(tracks.front().device)
                                                                     : std::nullopt;
}

void check_against_vendor(const DeviceTasks& tasks, std::vector<std::string>& warnings) {
  if (tasks.vendors_computing == 0 ||
      std::abs(tasks.computing - tasks.vendors_computing) <= tasks.vendors_computing / 100)
    return;
  warnings.push_back(
      fmt::format("the timeline's kernels compute for {}, but its own Overlap Analysis says {}; it may be "
                  "cut or have task types that ada-pa does not know, so the free time may be off",
                  duration_text(tasks.computing), duration_text(tasks.vendors_computing)));
}

DeviceTasks launch_tasks(const ImportTarget& target, SpillArray<LaunchedTask>& launched) {
  TimelineRecords& records = target.timeline;
  DeviceWork& work = *target.dump.device_work;
  name_tracks_and_sources(records, work.device_name, only_device_of(target.index));
  work.step_index.set_host_steps(std::move(records.host_steps));
  work.has_timeline = true;
  records.other_spans.finish();
  const LaunchSorter launches = join_launches(records, target.space, contents_of(records).graph_replays);
  return sweep_devices(records, launches, target.details.links_and_counters, target.space, work, launched);
}

}  // namespace

std::shared_ptr<TimelineAnalysis> build_tasks_and_timeline(const ImportTarget& target, bool has_table,
                                                           bool has_timeline, TaskList& tasks) {
  TimelineRecords& records = target.timeline;
  SpillArray<LaunchedTask> launched(target.space.budget(), Budget::Cache::results);
  std::shared_ptr<TimelineAnalysis> analysis;
  if (has_timeline) {
    analysis = std::make_shared<TimelineAnalysis>(records, launch_tasks(target, launched), target.space,
                                                  target.index, tasks);
    check_against_vendor(analysis->tasks, target.dump.warnings);
  }
  if (has_timeline && !has_table) {
    add_task_rows(launched, target);
    target.dump.records += records.dump->records;
  }
  target.tasks.finish();
  join_tasks(launched, target, tasks);
  if (!has_timeline) return analysis;

  records.dump->spans.append(std::move(records.other_spans));
  if (target.details.names)
    add_gap_spans(analysis->tasks.gaps, target.dump.device_work->device_name, records);
  records.catalog->set_kinds(std::move(records.kinds));
  analysis->facts = std::move(records.facts);
  records.dump->analysis = analysis;
  target.dump.timeline = std::move(records.dump);
  return analysis;
}

}  // namespace ada
