#include "stages/capture/analysis.hpp"

#include <algorithm>
#include <map>

#include "grammars/common/quantities.hpp"

namespace ada::capture {

CaptureAnalysis::CaptureAnalysis(ReadOptions read_options, const Budget& budget)
    : options(std::move(read_options)),
      index(options.surroundings.device),
      unplaced_pauses(budget.temp_dir, budget.memory / 512) {}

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
  if (options.add_job_files) options.add_job_files(dump);

  const Evidence evidence{summary,          index,      options.surroundings, filter_->options(),
                          dump.device_work, options.top};
  Notes& notes = dump.notes = {.findings = kernel_findings(evidence),
                               .tables = kernel_tables(evidence),
                               .file_tables = {op_statistic_table(evidence)},
                               .charts = step_charts(work),
                               .replaces_owners = index.catalog->ranks_device};
  notes.tables.insert(notes.tables.begin(), step_table(evidence));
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
  for (auto collective = collectives->cursor(); collective; collective.advance()) {
    const std::int64_t step = steps ? parse_count(work.names[collective->step]).value_or(Place::no_step) : 0;
    if ((!steps || steps->holds(step)) && collective->start < window.to &&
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
    totals.are_alike = shape_counts[{totals.owner, totals.event}] == 1 &&
                       index.catalog->traits(totals.event).phase != Phase::communication;
  }
}

}  // namespace ada::capture
