#include "stages/timeline/timeline_builder.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "core/text/text.hpp"
#include "stages/timeline/launches/task_join.hpp"

namespace ada {
namespace {

constexpr ProblemKind kernels_without_row{
    "kernels_without_row",
    "kernels of the timeline are missing from the kernel table. The table was cut, or is of another run.",
    Loss::device};
constexpr ProblemKind rows_without_kernel{
    "rows_without_kernel",
    "rows of the kernel table are missing from the timeline. The timeline was cut, or is of another run.",
    Loss::both};
constexpr ProblemKind timeline_of_another_run{
    "timeline_of_another_run",
    "the timeline and the kernel table have no time in common. The timeline is left out."};

bool are_of_one_run(const SpanStore& rows, const TimelineRecords& records) {
  const auto is_kernel = [](const KindFacts& kind) { return kind.role == SpanRole::kernel; };
  if (rows.size() == 0 || std::ranges::none_of(records.facts, is_kernel)) return true;
  return rows.earliest_start() <= records.recording->spans.latest_end() &&
         records.recording->spans.earliest_start() <= rows.latest_end();
}

void count_unmatched(const JoinCounts& counts, Recording& recording) {
  recording.problems.add(kernels_without_row, 0, counts.only_in_timeline);
  // A timeline that is known to be cut has been counted.
  if (!recording.is_cut) recording.problems.add(rows_without_kernel, 0, counts.only_in_table);
  recording.is_cut = recording.is_cut || counts.only_in_timeline > 0;
}

// So that the timeline calls a lone device what the table calls it.
std::optional<int> only_device_of(const TaskIndex& index) {
  const std::vector<Track>& tracks = index.catalog->tracks;
  const auto is_of_first = [&](const Track& track) { return track.device == tracks.front().device; };
  return !tracks.empty() && std::ranges::all_of(tracks, is_of_first) ? std::optional(tracks.front().device)
                                                                     : std::nullopt;
}

void check_against_vendor(const DeviceTasks& tasks, std::string_view summary,
                          std::vector<std::string>& warnings) {
  if (tasks.vendors_computing == 0 ||
      std::abs(tasks.computing - tasks.vendors_computing) <= tasks.vendors_computing / 100)
    return;
  warnings.push_back(
      fmt::format("the timeline's kernels compute for {}, but its own {} says {}. It may be cut, "
                  "or have task types that ada-pa does not know.",
                  duration_text(tasks.computing), summary, duration_text(tasks.vendors_computing)));
}

DeviceTasks launch_tasks(const ImportTarget& target, SpillArray<LaunchedTask>& launched) {
  TimelineRecords& records = target.timeline;
  DeviceWork& work = *target.recording.device_work;
  name_tracks_and_sources(records, work.device_name, only_device_of(target.index));
  records.recording->spans.finish();
  count_launches_without_tasks(records, target.space, target.recording.problems);
  work.step_index.set_host_steps(std::move(records.host_steps));
  work.has_timeline = true;
  return sweep_devices(records, target.details.links_and_counters, target.space, work, launched);
}

}  // namespace

std::shared_ptr<TimelineAnalysis> build_tasks_and_timeline(const ImportTarget& target, bool has_table,
                                                           bool has_timeline, TaskList* tasks) {
  TimelineRecords& records = target.timeline;
  SpillArray<LaunchedTask> launched(target.space.budget(), Budget::Cache::results);
  std::shared_ptr<TimelineAnalysis> analysis;
  if (has_timeline && !are_of_one_run(target.tasks.spans, records)) {
    target.recording.problems.add(timeline_of_another_run, 0);
    has_timeline = false;
  }
  if (has_timeline) {
    analysis = std::make_shared<TimelineAnalysis>(records, launch_tasks(target, launched), target.space,
                                                  target.index, *tasks);
    check_against_vendor(analysis->tasks, records.summary_name, target.recording.warnings);
  }
  if (has_timeline && !has_table) {
    add_task_rows(launched, target);
    target.recording.records += records.recording->records;
  }
  target.tasks.finish();
  target.recording.device_work->start = target.tasks.spans.earliest_start();
  const JoinCounts counts = join_tasks(launched, target, tasks);
  if (!has_timeline) return analysis;
  // A timeline of the host alone says so itself.
  if (analysis->tasks.tasks > 0) count_unmatched(counts, target.recording);

  records.gather_layers();
  if (target.details.names)
    add_gap_spans(analysis->tasks.gaps, target.recording.device_work->device_name, records);
  records.catalog->set_kinds(std::move(records.kinds));
  analysis->facts = std::move(records.facts);
  records.recording->analysis = analysis;
  target.recording.timeline = std::move(records.recording);
  return analysis;
}

}  // namespace ada
