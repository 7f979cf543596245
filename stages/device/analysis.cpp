#include "stages/device/analysis.hpp"

#include <algorithm>
#include <map>

#include "stages/advice/evidence.hpp"
#include "stages/breakdown/summary.hpp"
#include "stages/device/notes.hpp"
#include "stages/structure/families.hpp"

namespace ada {

DeviceAnalysis::DeviceAnalysis(DeviceReadOptions read_options, SortSpace& space)
    : options(std::move(read_options)),
      work(std::make_shared<DeviceWork>(space.budget())),
      index(std::string(options.producer->device_name), options.facts.device, work->step_index),
      store(space, index, *work),
      tasks(index, space.budget()),
      memory(space.budget()),
      unplaced_pauses(space.budget(), Budget::Cache::results),
      budget_(space.budget()) {
  work->device_name = options.producer->device_name;
  if (options.iteration_at) iteration_at_.emplace(options.iteration_at);
  // Compiling the patterns of kernels' names takes as long as reading a small capture.
  compiling_.start([] { structure::family_of(""); });
}

bool DeviceAnalysis::is_mark(std::string_view name) const {
  return iteration_at_ ? iteration_at_->matches(name) : structure::is_known_range(name);
}

std::map<StepNumber, Window> DeviceAnalysis::find_iterations() {
  if (tasks.size() == 0) return {};
  const Nanos origin = tasks[0].start;
  const Window window{saturating_add(origin, options.filter.from), saturating_add(origin, options.filter.to)};
  model_.emplace(index, tasks,
                 structure::ModelFinder::Setup{
                     .ranges = timeline ? structure::HostRanges{&timeline->marks, timeline->catalog.get()}
                                        : structure::HostRanges(),
                     .iteration_at = iteration_at_,
                     .numbers = options.filter.steps,
                     .window = window,
                     .card = {options.facts.cores, options.peak_tflops},
                     .lists_layers = options.details.task_labels},
                 budget_);
  work->structure = model_->structure;
  if (finds_iterations_late()) return {};
  model_->find_iterations();
  return model_->outer_iterations;
}

void DeviceAnalysis::prepare(Recording& recording, const Filter& filter) {
  filter_ = &filter;
  work->level = options.facts.level;
  if (timeline && options.details.task_labels) timeline->launchers = std::make_unique<TaskLaunchers>(budget_);
  keep_collectives();
  if (options.add_job_files) options.add_job_files(recording);
  builder_.emplace(index, tasks, *work, timeline.get(), !recording.problems.lost_device_records(), budget_);
  work->breakdown = builder_->breakdown;
  // A timeline's gaps are blamed by the result. Otherwise the booking can run beside the rows.
  if (timeline) book_time();
}

void DeviceAnalysis::book_time() {
  builder_->book(*filter_);
  if (!model_) return;
  std::vector<IterationSummary>& kinds = builder_->breakdown->kinds;
  std::vector<Iteration> medians(kinds.size());
  std::ranges::transform(kinds, medians.begin(), &IterationSummary::median);
  auto kind = kinds.begin();
  for (structure::IterationContents& contents : model_->describe(medians)) {
    kind->parts = std::move(contents.parts);
    kind->passes = contents.passes;
    kind->work = contents.work;
    kind->covered_share = fraction(contents.work.covered, contents.work.may_multiply);
    ++kind;
  }
}

bool DeviceAnalysis::start(const Filter& filter) {
  sweep_.emplace(index, filter, timeline != nullptr);
  return true;
}

void DeviceAnalysis::add(std::span<const Row> rows) {
  for (const Row& row : rows) sweep_->add(row);
  if (model_) model_->add_rows(rows, *filter_);
}

void DeviceAnalysis::work_beside_rows() {
  if (model_ && finds_iterations_late()) model_->find_iterations();
  if (!timeline) book_time();
}

void DeviceAnalysis::finish(Recording& recording, Profile& profile) {
  TaskSummary summary = std::move(*sweep_).finish();
  if (model_) model_->finish();
  count_unplaced_pauses(summary.pauses);
  mark_unlike_calls(summary, profile);
  if (index.has_tasks()) work->steps = std::move(summary.steps);
  keep_kernels(summary);
  keep_exchanges();
  if (timeline) {
    add_host_steps();
    work->free_time = timeline->free_time();
    work->longest_gaps = std::move(timeline->answers.longest_gaps);
    work->device_time = std::move(timeline->answers.device_time);
  }
  check_chosen_totals(*this);
  write_notes(recording, summary);
  if (profile.device_time && !filter_->options().selects_spans()) {
    profile.device_time->busy = work->breakdown->whole.computing;
    profile.device_time->free = work->breakdown->whole.free;
  }
}

void DeviceAnalysis::write_notes(Recording& recording, const TaskSummary& summary) {
  const std::optional<MemoryPeak> peak = memory.peak_within(filter_->window());
  if (peak) work->memory = peak->over_time;
  TimeBreakdown& breakdown = *builder_->breakdown;
  Ledger ledger = builder_->make_ledger(options.producer->collective_prefix, options.facts.device);
  const DeviceEvidence evidence{summary,
                                index,
                                options.facts,
                                recording.problems,
                                *options.producer,
                                *filter_,
                                work,
                                breakdown,
                                ledger,
                                builder_->clues,
                                options.top,
                                timeline.get(),
                                peak ? &*peak : nullptr};
  Notes& notes = recording.notes;
  notes = {.findings = findings_of(evidence, ledger), .replaces_owners = index.catalog->ranks_device};
  builder_->finish(ledger);
  add_tables(evidence, notes);
  if (breakdown.whole.total() == 0) return;

  const SummarySubject subject{.model = work->structure.get(),
                               .steps = work->step_index,
                               .rank = options.facts.rank,
                               .has_window = filter_->options().has_window() && index.has_tasks(),
                               .has_pattern = iteration_at_.has_value(),
                               .has_lost_tasks = recording.problems.lost_device_records(),
                               .in_unseen_graphs = timeline ? timeline->answers.in_unseen_graphs : 0};
  breakdown.summary = summary_of(breakdown, subject);
  // With --side host, the ranking of the host's calls is the verdict.
  if (!notes.replaces_owners) return;
  notes.verdict = verdict_of(breakdown, subject);
  notes.verdict->covered = covered_by_breakdown(evidence, notes.findings);
}

void DeviceAnalysis::add_host_steps() const {
  const Window window = filter_->time_window();
  for (StepTime& step : work->steps) {
    const auto host = index.steps.host_steps().find(step.step);
    if (host == index.steps.host_steps().end()) continue;
    step.host = window.clamp(host->second.to) - window.clamp(host->second.from);
    step.preparing = std::max<Nanos>(0, step.start - window.clamp(host->second.from));
  }
}

// They count in any time window.
void DeviceAnalysis::count_unplaced_pauses(Durations& pauses) const {
  for (const Span pause : unplaced_pauses.all()) {
    const SpanKind& kind = index.catalog->kinds()[pause.kind];
    if (filter_->selects({.start = pause.start,
                          .end = pause.end,
                          .event = kind.event,
                          .op = kind.op,
                          .owner = kind.owner}))
      pauses.add(pause.end - pause.start);
  }
}

bool DeviceAnalysis::keeps(const Collective& collective) const {
  const std::optional<StepRange>& steps = filter_->options().steps;
  const Window window = filter_->window();
  return (!steps || steps->holds(collective.step) || index.steps.origin == StepIndex::Origin::iterations) &&
         collective.start < window.to && collective.start + collective.duration >= window.from;
}

void DeviceAnalysis::keep_collectives() const {
  // A timeline knows more of them than a table, unless it was cut short.
  const bool has_all = timeline && timeline->tasks.collectives.size() >= store.collectives.size();
  for (auto collective = (has_all ? timeline->tasks.collectives : store.collectives).cursor(); collective;
       collective.advance()) {
    if (keeps(*collective)) work->collectives.push_back(*collective);
  }
}

std::set<NameId> DeviceAnalysis::exchange_types() const {
  std::set<NameId> types = index.types();
  std::erase_if(types, [this](NameId type) {
    return structure::family_of(index.catalog->ops[type]) != structure::Family::exchange;
  });
  return types;
}

void DeviceAnalysis::keep_exchanges() const {
  std::map<NameId, NameId> names;  // by type: its name among the work's
  for (const NameId type : exchange_types())
    names[type] = work->names.intern(structure::plain_type(index.catalog->ops[type]));
  if (names.empty()) return;
  for (std::uint64_t i = 0; i < tasks.size(); ++i) {
    const DeviceTask task = tasks[i];
    const PlaceFacts& place = index.places[task.place];
    const auto name = names.find(index.group_of(task.signature).type);
    if (name == names.end() || place.role != TaskRole::computing) continue;
    const Collective exchange{.start = task.start,
                              .duration = task.end - task.start,
                              .name_start = name->second,
                              .device = work->names.intern(index.labels[place.device]),
                              .step = index.catalog->places[task.place].step};
    if (keeps(exchange)) work->exchanges.push_back(exchange);
  }
}

void DeviceAnalysis::keep_kernels(const TaskSummary& summary) const {
  const Catalog& catalog = *index.catalog;
  work->catalog = index.catalog;
  for (const std::uint32_t id : summary.longest_groups) {
    const TaskGroup& group = index.groups[id];
    work->kernels.push_back({catalog.ops[group.type], catalog.details[group.shapes],
                             catalog.traits(group.event).phase == Phase::communication, summary.groups[id],
                             index.contents.steps ? summary.groups_outside_steps[id] : 0});
  }
}

// Kernels of one type do the same work only if they have the same shapes, and a collective lasts as long as
// it waits for others.
void DeviceAnalysis::mark_unlike_calls(const TaskSummary& summary, Profile& profile) const {
  std::map<std::pair<NameId, NameId>, int> shape_counts;
  for (std::size_t i = 0; i < index.groups.size(); ++i) {
    const TaskGroup& group = index.groups[i];
    if (summary.groups[i].count > 0)
      shape_counts[{group.type, group.event}] += group.shapes == no_name ? 2 : 1;
  }
  for (OpTotals& totals : profile.ops) {
    if (!index.catalog->traits(totals.event).on_device) continue;
    totals.are_alike = shape_counts[{totals.owner, totals.event}] == 1 &&
                       index.catalog->traits(totals.event).phase != Phase::communication;
  }
}

}  // namespace ada
