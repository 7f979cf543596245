#include "stages/capture/analysis.hpp"

#include <algorithm>
#include <map>

#include "grammars/common/quantities.hpp"

namespace ada::capture {

CaptureAnalysis::CaptureAnalysis(ReadOptions read_options, const Budget& budget)
    : options(std::move(read_options)),
      work(std::make_shared<DeviceWork>(budget)),
      index(options.surroundings.device, work->step_index),
      memory(budget),
      unplaced_pauses(budget, Budget::Cache::results) {}

bool CaptureAnalysis::start(const Filter& filter) {
  filter_ = &filter;
  sweep_.emplace(index, filter);
  return true;
}

void CaptureAnalysis::add(std::span<const Row> rows) {
  for (const Row& row : rows) sweep_->add(row);
}

void CaptureAnalysis::finish(Dump& dump, Profile& profile) {
  KernelSummary summary = std::move(*sweep_).finish();
  count_unplaced_pauses(summary.pauses);
  mark_unlike_calls(summary, profile);

  DeviceWork& work = *dump.device_work;
  work.level = options.surroundings.level;

  work.steps = std::move(summary.steps);
  keep_collectives(work);
  if (timeline) {
    add_host_steps(work);
    work.free_time = timeline->free_time();
    work.longest_gaps = std::move(timeline->answers.longest_gaps);
  }
  const std::optional<MemoryPeak> peak = memory.peak_within(filter_->window());
  if (peak) work.memory = peak->over_time;
  if (options.add_job_files) options.add_job_files(dump);

  dump.notes = notes_of({summary, index, options.surroundings, filter_->options(), dump.device_work,
                         options.top, timeline.get(), peak ? &*peak : nullptr});
}

void CaptureAnalysis::add_host_steps(DeviceWork& work) const {
  const FilterOptions by_time{.from = filter_->options().from, .to = filter_->options().to};
  const Window window = Filter(by_time, *index.catalog, filter_->origin()).window();
  for (StepTime& step : work.steps) {
    const auto host = timeline->host_steps.find(step.step);
    if (host == timeline->host_steps.end()) continue;
    step.host = window.clamp(host->second.to) - window.clamp(host->second.from);
    step.preparing = std::max<Nanos>(0, step.start - window.clamp(host->second.from));
  }
}

// They count in any time window.
void CaptureAnalysis::count_unplaced_pauses(Durations& pauses) const {
  for (std::uint64_t i = 0; i < unplaced_pauses.size(); ++i) {
    const Span pause = unplaced_pauses[i];
    const Kind& kind = index.catalog->kinds()[pause.kind];
    if (filter_->selects({.start = pause.start,
                          .end = pause.end,
                          .event = kind.event,
                          .op = kind.op,
                          .owner = kind.owner}))
      pauses.add(pause.end - pause.start);
  }
}

void CaptureAnalysis::keep_collectives(DeviceWork& work) const {
  const std::optional<StepRange>& steps = filter_->options().steps;
  const Window window = filter_->window();
  // A timeline knows more of them than a table, unless it was cut short.
  const bool has_all = timeline && timeline->tasks.collectives.size() >= collectives->size();
  for (auto collective = (has_all ? timeline->tasks.collectives : *collectives).cursor(); collective;
       collective.advance()) {
    if ((!steps || steps->holds(collective->step)) && collective->start < window.to &&
        collective->start + collective->duration >= window.from)
      work.collectives.push_back(*collective);
  }
}

// Kernels of one type do the same work only if they have the same shapes, and a collective lasts as long as
// it waits for others.
void CaptureAnalysis::mark_unlike_calls(const KernelSummary& summary, Profile& profile) const {
  std::map<std::pair<NameId, NameId>, int> shape_counts;
  for (std::size_t i = 0; i < index.groups.size(); ++i) {
    const Kind& kind = index.groups[i].kind;
    if (summary.groups[i].count > 0) shape_counts[{kind.owner, kind.event}] += kind.detail == no_name ? 2 : 1;
  }
  for (OpTotals& totals : profile.ops) {
    if (!index.catalog->traits(totals.event).on_device) continue;
    totals.are_alike = shape_counts[{totals.owner, totals.event}] == 1 &&
                       index.catalog->traits(totals.event).phase != Phase::communication;
  }
}

}  // namespace ada::capture
