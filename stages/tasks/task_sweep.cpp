#include "stages/tasks/task_sweep.hpp"

#include <algorithm>
#include <map>
#include <tuple>

namespace ada {
namespace {

// Numbers in order of their values.
auto number_order(std::string_view digits) { return std::pair(digits.size(), digits); }

std::uint64_t pair_of(NameId high, NameId low) { return (std::uint64_t{high} << 32) | low; }
NameId high_of(std::uint64_t pair) { return static_cast<NameId>(pair >> 32); }
NameId low_of(std::uint64_t pair) { return static_cast<NameId>(pair); }

bool steps_are_times(const TaskIndex& index) { return index.steps.origin == StepIndex::Origin::iterations; }

FilterOptions in_any_step(FilterOptions options) {
  options.steps.reset();
  options.side.reset();
  return options;
}

}  // namespace

TaskSweep::TaskSweep(const TaskIndex& index, const Filter& filter, bool has_timeline)
    : index_(index),
      in_any_step_(in_any_step(filter.options()), *index.catalog, filter.origin(),
                   steps_are_times(index) ? filter.window() : Window{}),
      chosen_steps_(steps_are_times(index) ? std::nullopt : filter.options().steps),
      step_window_(filter.window()),
      keeps_all_(in_any_step_.keeps_all() && !(steps_are_times(index) && filter.options().steps)),
      counts_edges_(has_timeline || (steps_are_times(index) && !filter.options().has_window())) {
  summary_.groups.resize(index.groups.size());
  if (index.contents.steps) summary_.groups_outside_steps.resize(index.groups.size());
  boost::unordered_flat_map<std::pair<NameId, StepNumber>, std::size_t> known;
  for (PlaceId id = 0; const PlaceFacts& place : index.places) {
    const std::int64_t number = index.catalog->places[id++].step;
    const auto [step, is_new] = known.try_emplace({place.device, number}, steps_.size());
    if (is_new) steps_.push_back({.device = place.device, .number = number});
    step_of_place_.push_back(step->second);
  }
}

void TaskSweep::OpenStep::add(TaskRole role, Nanos from, Nanos to) {
  has_kept_task = true;
  if (role == TaskRole::driver) return;
  (role == TaskRole::computing ? computing : communication).add(from, to);
  either.add(from, to);
  if (role == TaskRole::receive) bubble += to - from;
}

void TaskSweep::add(const Row& row) {
  const PlaceFacts& place = index_.places[row.place];
  if (place.role == TaskRole::host || (!keeps_all_ && !in_any_step_.selects(row))) return;
  const bool is_kept = keeps_all_ || in_any_step_.is_in_scope(row);
  if (!is_kept && !counts_edges_) return;
  OpenStep& step = steps_[step_of_place_[row.place]];
  if (place.role != TaskRole::gc_pause) {
    step.start = std::min(step.start, row.start);
    step.end = std::max(step.end, row.end);
  }
  if (!is_kept) return;
  const Nanos from = in_any_step_.window().clamp(row.start);
  const Nanos to = in_any_step_.window().clamp(row.end);
  if (place.role == TaskRole::gc_pause) {
    if (to >= step_window_.from && from < step_window_.to)
      add_pause(step_window_.clamp(from), step_window_.clamp(to));
    return;
  }
  step.add(place.role, from, to);
  if (chosen_steps_ && !chosen_steps_->holds(step.number)) return;
  add_to_gaps(from, to);
  const std::uint32_t group = index_.signatures[index_.signature_of_kind[row.kind]].group;
  summary_.groups[group].add({1, to - from});
  if (index_.contents.steps && step.number == no_step && place.role != TaskRole::driver)
    summary_.groups_outside_steps[group] += to - from;
  if (place.has_type && !communicates(place.role))
    types_[{pair_of(place.device, place.model), pair_of(row.owner, index_.groups[group].core)}].add(to -
                                                                                                    from);
}

void TaskSweep::add_to_gaps(Nanos start, Nanos end) {
  if (busy_until_ >= 0 && start > busy_until_) {
    summary_.free += start - busy_until_;
    summary_.free_in_pauses += pauses_.length_before(start) - paused_while_busy_;
  }
  if (end < busy_until_) return;
  busy_until_ = end;
  paused_while_busy_ = pauses_.length_before(busy_until_);
}

void TaskSweep::add_pause(Nanos start, Nanos end) {
  summary_.pauses.add(end - start);
  pauses_.add(start, end);
  if (start <= busy_until_) paused_while_busy_ = pauses_.length_before(busy_until_);
}

TaskSummary TaskSweep::finish() && {
  list_groups();
  list_types();
  list_steps();
  return std::move(summary_);
}

void TaskSweep::list_groups() {
  for (std::uint32_t group = 0; group < index_.groups.size(); ++group) {
    if (summary_.groups[group].count > 0 && !index_.is_driver(index_.groups[group]))
      summary_.longest_groups.push_back(group);
  }
  std::ranges::sort(summary_.longest_groups, {}, [this](std::uint32_t group) {
    return std::tuple(-summary_.groups[group].time, index_.catalog->ops[index_.groups[group].type], group);
  });
}

void TaskSweep::list_types() {
  std::map<std::uint64_t, Nanos> totals;
  for (const auto& [key, durations] : types_) totals[key[0]] += durations.total;
  for (const auto& [key, durations] : types_) {
    const std::string_view core = index_.labels[low_of(key[1])];
    summary_.types.push_back({.device = std::string(index_.labels[high_of(key[0])]),
                              .model = std::string(index_.labels[low_of(key[0])]),
                              .type = std::string(index_.catalog->ops[high_of(key[1])]),
                              .core = std::string(core == unknown_core ? "N/A" : core),
                              .durations = durations,
                              .share = fraction(durations.total, totals[key[0]])});
  }
  std::ranges::sort(summary_.types, {}, [](const TypeTime& line) {
    return std::tuple(number_order(line.device), std::string_view(line.model), -line.durations.total,
                      std::string_view(line.type), std::string_view(line.core));
  });
}

void TaskSweep::list_steps() {
  std::erase_if(steps_, [this](const OpenStep& step) {
    return step.start == forever || (index_.contents.steps && step.number == no_step);
  });
  std::ranges::stable_sort(steps_, {}, [this](const OpenStep& step) {
    return std::pair(number_order(index_.labels[step.device]), step.start);
  });
  for (std::size_t i = 0; i < steps_.size(); ++i) {
    const OpenStep& step = steps_[i];
    if (chosen_steps_ && !chosen_steps_->holds(step.number)) continue;
    const bool is_last = i + 1 == steps_.size() || steps_[i + 1].device != step.device;
    const Nanos start = in_any_step_.window().clamp(step.start);
    const Nanos span = in_any_step_.window().clamp(is_last ? step.end : steps_[i + 1].start) - start;
    if (span == 0 && !step.has_kept_task) continue;
    summary_.steps.push_back(
        {.device = std::string(index_.labels[step.device]),
         .step = step.number,
         .start = start,
         .span = span,
         .computing = step.computing.length(),
         .communication = step.communication.length(),
         .overlapped = step.computing.length() + step.communication.length() - step.either.length(),
         .free = std::max<Nanos>(0, span - step.either.length()),
         .bubble = step.bubble});
  }
}

}  // namespace ada
