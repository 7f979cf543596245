#include "stages/device/analysis.hpp"

#include <algorithm>
#include <map>

#include "stages/device/model_stage.hpp"
#include "stages/device/notes.hpp"
#include "stages/device/step_choice.hpp"
#include "stages/structure/families.hpp"

namespace ada {

DeviceAnalysis::DeviceAnalysis(DeviceReadOptions read_options, SortSpace& space)
    : options(std::move(read_options)),
      work(std::make_shared<DeviceWork>(space.budget())),
      index(std::string(options.producer->device_name), options.facts.device, work->step_index),
      store(space, index, *work),
      tasks(space.budget()),
      memory(space.budget()),
      unplaced_pauses(space.budget(), Budget::Cache::results) {
  work->device_name = options.producer->device_name;
}

bool DeviceAnalysis::start(const Filter& filter) {
  filter_ = &filter;
  sweep_.emplace(index, filter, timeline != nullptr);
  return true;
}

void DeviceAnalysis::add(std::span<const Row> rows) {
  for (const Row& row : rows) sweep_->add(row);
}

void DeviceAnalysis::work_beside_rows() { model->add_totals(*filter_); }

void DeviceAnalysis::finish(Dump& dump, Profile& profile) {
  TaskSummary summary = std::move(*sweep_).finish();
  count_unplaced_pauses(summary.pauses);
  mark_unlike_calls(summary, profile);
  // Chosen steps and a window have free time at their edges too, as in the verdict.
  const FilterOptions& chosen = filter_->options();
  if (profile.device_time && (chosen.steps || chosen.has_window()) && !chosen.selects_spans())
    profile.device_time->free = summary.whole.free;

  work->level = options.facts.level;
  work->steps = std::move(summary.steps);
  keep_collectives();
  keep_kernels(summary);
  keep_exchanges();
  if (timeline) {
    add_host_steps();
    work->free_time = timeline->free_time();
    work->free_time_by_step = timeline->free_time_by_step();
    work->longest_gaps = std::move(timeline->answers.longest_gaps);
    work->device_time = std::move(timeline->answers.device_time);
  }
  const std::optional<MemoryPeak> peak = memory.peak_within(filter_->window());
  if (peak) work->memory = peak->over_time;
  if (options.add_job_files) options.add_job_files(dump);
  check_chosen_totals(*this);
  if (!index.has_tasks()) {
    // The profiler's totals stand in. Those of communication alone do not tell what is overlapped.
    if (const TimeOnDevices totals = work->sum_of_steps(); totals.computing > 0 || totals.free > 0)
      summary.whole = totals;
  }

  model->add_free_time();
  const DeviceEvidence evidence{summary,  index, tasks,       options.facts,  *options.producer,
                                *filter_, work,  options.top, timeline.get(), peak ? &*peak : nullptr};
  dump.notes = notes_of(evidence);
  model->add_notes(evidence, dump.notes);
}

void DeviceAnalysis::add_host_steps() const {
  const FilterOptions by_time{.from = filter_->options().from, .to = filter_->options().to};
  const Window window = Filter(by_time, *index.catalog, filter_->origin()).window();
  for (StepTime& step : work->steps) {
    const auto host = index.steps.host_steps().find(step.step);
    if (host == index.steps.host_steps().end()) continue;
    step.host = window.clamp(host->second.to) - window.clamp(host->second.from);
    step.preparing = std::max<Nanos>(0, step.start - window.clamp(host->second.from));
  }
}

// They count in any time window.
void DeviceAnalysis::count_unplaced_pauses(Durations& pauses) const {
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

void DeviceAnalysis::keep_exchanges() const {
  std::map<NameId, NameId> names;  // by type: its name among the work's, if it is an exchange
  std::vector<NameId> name_of_signature;
  for (const Signature& signature : index.signatures) {
    const auto [known, is_new] = names.try_emplace(index.groups[signature.group].kind.owner, no_name);
    const std::string_view type = index.catalog->ops[known->first];
    if (is_new && structure::family_of(type) == structure::Family::exchange)
      known->second = work->names.intern(structure::plain_type(type));
    name_of_signature.push_back(known->second);
  }
  if (std::ranges::all_of(names, [](const auto& item) { return item.second == no_name; })) return;
  for (std::uint64_t i = 0; i < tasks.size(); ++i) {
    const DeviceTask task = tasks[i];
    const PlaceFacts& place = index.places[task.place];
    if (name_of_signature[task.signature] == no_name || place.role != TaskRole::computing) continue;
    const Collective exchange{.start = task.start,
                              .duration = task.end - task.start,
                              .name_start = name_of_signature[task.signature],
                              .device = work->names.intern(index.labels[place.device]),
                              .step = index.catalog->places[task.place].step};
    if (keeps(exchange)) work->exchanges.push_back(exchange);
  }
}

void DeviceAnalysis::keep_kernels(const TaskSummary& summary) const {
  const Catalog& catalog = *index.catalog;
  for (std::size_t i = 0; i < index.groups.size(); ++i) {
    const Kind& kind = index.groups[i].kind;
    if (summary.groups[i].count == 0 || index.is_driver(index.groups[i])) continue;
    work->kernels.push_back({std::string(catalog.ops[kind.owner]), std::string(catalog.events()[kind.event]),
                             std::string(catalog.details[kind.detail]),
                             catalog.traits(kind.event).phase == Phase::communication, summary.groups[i],
                             summary.groups_outside_steps[i]});
  }
  std::stable_sort(
      work->kernels.begin(), work->kernels.end(),
      [](const KernelTotals& a, const KernelTotals& b) { return a.durations.total > b.durations.total; });
}

// Kernels of one type do the same work only if they have the same shapes, and a collective lasts as long as
// it waits for others.
void DeviceAnalysis::mark_unlike_calls(const TaskSummary& summary, Profile& profile) const {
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

}  // namespace ada
