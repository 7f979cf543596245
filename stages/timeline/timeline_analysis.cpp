#include "stages/timeline/timeline_analysis.hpp"

#include <tbb/parallel_invoke.h>

#include <algorithm>
#include <numeric>
#include <tuple>

namespace ada {

TimelineAnalysis::TimelineAnalysis(TimelineRecords& records, DeviceTasks device_tasks, SortSpace& space,
                                   const TaskIndex& index, const TaskList& task_list)
    : catalog(records.catalog),
      contents(contents_of(records)),
      tasks(std::move(device_tasks)),
      marks(std::move(records.marks)),
      budget_(space.budget()),
      index_(index),
      task_list_(task_list),
      backward_(join_backward(records, space)),
      issues_(space) {
  marks.finish();
}

TimelineAnalysis::Sweep::Sweep(TimelineAnalysis& analysis, Window window)
    : gap(analysis.tasks.gaps.cursor()),
      stacks(*analysis.catalog, analysis.facts),
      blame(*analysis.catalog, stacks, analysis.answers),
      syncs(window, blame),
      owners(*analysis.catalog, analysis.facts, stacks, analysis.issues_, analysis.backward_,
             analysis.budget_, analysis.launchers.get()) {}

bool TimelineAnalysis::start(const Filter& filter) {
  // The gap that ends a step may outlast the step's spans, so only --from and --to cut it.
  const FilterOptions& options = filter.options();
  gap_window_ = device_windows.empty() ? filter.window() : filter.time_window();
  const auto& host_steps = index_.steps.host_steps();
  counts_lead_in_ = options.from == 0 && !host_steps.empty() &&
                    (!options.steps || options.steps->holds(host_steps.begin()->first));
  const auto clip = [this](DeviceGap gap) { return clipped(gap); };
  tbb::parallel_invoke(
      [&] { list_issues(Filter(options, *index_.catalog, filter.origin(), filter.window())); },
      [&] { list_longest_gaps(*catalog, tasks.gaps, clip, probes, answers.longest_gaps); });
  sweep_.emplace(*this, filter.window());
  return true;
}

void TimelineAnalysis::add(std::span<const Row> rows) {
  auto& [gap, stacks, blame, syncs, owners] = *sweep_;
  for (const Row& row : rows) {
    const KindFacts& kind = facts[row.kind];
    if (kind.role != SpanRole::host_call && kind.role != SpanRole::gc_pause) continue;
    catch_up(row.start);
    if (kind.role == SpanRole::gc_pause) blame.add_pause(row.start, row.end);
    blame.advance(row.track, row.start);
    if (kind.call.is_sync) syncs.add_sync(row, stacks.at(row.track, row.start), static_cast<bool>(gap));
    stacks.open(row);
  }
}

// The points come first, as opening a gap closes spans.
inline void TimelineAnalysis::catch_up(Nanos time) {
  auto& [next, stacks, blame, syncs, owners] = *sweep_;
  owners.look_until(time);
  probes.look_until(time, stacks);
  for (; next && next->start <= time; next.advance()) {
    const std::optional<DeviceGap> gap = clipped(*next);
    if (!gap) continue;
    blame.add_gap(*gap, scope_of(*gap), next->start);
    if (!gap->is_lead_in) syncs.add_gap({gap->start, gap->end});
  }
}

void TimelineAnalysis::list_issues(const Filter& filter) {
  const Catalog& names = *index_.catalog;
  const bool needs_step = filter.options().steps && index_.steps.origin != StepIndex::Origin::iterations;
  for (std::uint64_t i = 0; i < task_list_.size(); ++i) {
    const DeviceTask task = task_list_[i];
    const PlaceId place = task.place;
    const Row row = row_of(task, names);
    const bool counts = index_.places[place].role == TaskRole::computing &&
                        (!needs_step || names.places[place].step >= 0) && filter.keeps(row);
    const Nanos duration = counts ? filter.clipped(row).duration() : IssuePoint::not_counted;
    if (task.issue == DeviceTask::not_issued) {
      if (counts) unlaunched_.add(duration);
    } else if (counts || launchers) {
      issues_.add({task.issue, duration, task.issuer, static_cast<std::uint32_t>(i)});
    }
  }
  issues_.finish();
}

std::optional<DeviceGap> TimelineAnalysis::clipped(DeviceGap gap) const {
  if (!tells_causes) {
    if (gap.is_lead_in) return std::nullopt;
    gap.launch = -1;
  }
  if (gap.is_lead_in) return counts_lead_in_ && gap.end <= gap_window_.to ? std::optional(gap) : std::nullopt;
  const auto own = device_windows.find(gap.device);
  if (own == device_windows.end() && !device_windows.empty()) return std::nullopt;
  const Window of_device = own == device_windows.end() ? Window{} : own->second;
  for (Nanos* time : {&gap.start, &gap.issued, &gap.launched, &gap.end})
    *time = gap_window_.clamp(of_device.clamp(*time));
  return gap.start < gap.end ? std::optional(gap) : std::nullopt;
}

std::int32_t TimelineAnalysis::scope_of(const DeviceGap& gap) const {
  if (gap.is_lead_in) return BlamedTime::lead_in;
  // The ends of a gap may be rounded otherwise than those of a table's rows.
  return scope_at ? scope_at(gap.device, std::midpoint(gap.start, gap.end)) : 0;
}

void TimelineAnalysis::finish(Recording& /*recording*/, Profile& profile) {
  catch_up(forever);
  for (TrackId track = 0; track < catalog->tracks.size(); ++track) sweep_->blame.advance(track, forever);
  answers.syncs = std::move(sweep_->syncs.syncs);
  answers.device_time = sweep_->owners.result(unlaunched_);
  sweep_.reset();

  std::map<std::string_view, HostCallTime> by_name;
  for (const OpTotals& totals : profile.ops) {
    if (catalog->traits(totals.event).on_device) continue;
    HostCallTime& call = by_name[catalog->ops[totals.owner]];
    call = {catalog->ops[totals.owner], call.count + totals.count, call.total + totals.total,
            call.self + totals.self};
  }
  for (const auto& [name, call] : by_name) host_calls.push_back(call);
  std::ranges::stable_sort(host_calls, std::greater<>(), &HostCallTime::self);
}

std::vector<FreeTime> TimelineAnalysis::summed(bool of_lead_in) const {
  std::map<std::tuple<int, FreeCause, NameId, NameId>, BlamedTime::Sum> sums;
  for (const auto& [key, time] : answers.free_time) {
    if ((key.scope == BlamedTime::lead_in) == of_lead_in)
      sums[{key.device, key.cause, key.call, key.source}].add(time);
  }
  std::vector<FreeTime> lines;
  for (const auto& [key, sum] : sums) {
    const auto [device, cause, call, source] = key;
    lines.push_back({std::to_string(device), cause, std::string(catalog->ops[call]),
                     std::string(catalog->details[source]), sum.time, sum.longest});
  }
  std::ranges::sort(lines, [](const FreeTime& a, const FreeTime& b) {
    return std::tie(b.time, a.device, a.cause, a.call, a.source) <
           std::tie(a.time, b.device, b.cause, b.call, b.source);
  });
  return lines;
}

}  // namespace ada
