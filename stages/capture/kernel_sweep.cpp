#include "stages/capture/kernel_sweep.hpp"

#include <algorithm>
#include <map>
#include <tuple>

namespace ada::capture {
namespace {

// Numbers in order of their values.
auto number_order(std::string_view digits) { return std::pair(digits.size(), digits); }

std::uint64_t pair_of(NameId high, NameId low) { return (std::uint64_t{high} << 32) | low; }
NameId high_of(std::uint64_t pair) { return static_cast<NameId>(pair >> 32); }
NameId low_of(std::uint64_t pair) { return static_cast<NameId>(pair); }

FilterOptions in_any_step(FilterOptions options) {
  options.steps.reset();
  options.side.reset();
  return options;
}

}  // namespace

KernelSweep::KernelSweep(const Index& index, const Filter& filter)
    : index_(index),
      in_any_step_(in_any_step(filter.options()), *index.catalog, filter.origin()),
      chosen_steps_(filter.options().steps),
      step_window_(filter.window()) {
  summary_.groups.resize(index.groups.size());
  boost::unordered_flat_map<std::pair<NameId, StepNumber>, std::size_t> known;
  for (PlaceId id = 0; const PlaceFacts& place : index.places) {
    const std::int64_t number = index.catalog->places[id++].step;
    const auto [step, is_new] = known.try_emplace({place.device, number}, steps_.size());
    if (is_new) steps_.push_back({.device = place.device, .number = number});
    step_of_place_.push_back(step->second);
  }
}

void KernelSweep::OpenStep::add(Part part, Nanos from, Nanos to) {
  start = std::min(start, from);
  end = std::max(end, to);
  if (part == Part::driver) return;
  (part == Part::computing ? computing : communication).add(from, to);
  either.add(from, to);
  if (part == Part::receive) bubble += to - from;
}

void KernelSweep::add(const Row& row) {
  const PlaceFacts& place = index_.places[row.place];
  if (place.part == Part::host || (!in_any_step_.keeps_all() && !in_any_step_.keeps(row))) return;
  const Nanos from = in_any_step_.window().clamp(row.start);
  const Nanos to = in_any_step_.window().clamp(row.end);
  if (place.part == Part::gc_pause) {
    if (to >= step_window_.from && from < step_window_.to)
      add_pause(step_window_.clamp(from), step_window_.clamp(to));
    return;
  }
  OpenStep& step = steps_[step_of_place_[row.place]];
  step.add(place.part, from, to);
  if (chosen_steps_ && !chosen_steps_->holds(step.number)) return;
  add_to_gaps(from, to);
  summary_.groups[index_.group_of_kind[row.kind]].add(to - from);
  if (place.has_type && !communicates(place.part))
    types_[{pair_of(place.device, place.model), pair_of(row.owner, row.event)}].add(to - from);
}

void KernelSweep::add_to_gaps(Nanos start, Nanos end) {
  if (busy_until_ >= 0 && start > busy_until_) {
    summary_.free += start - busy_until_;
    summary_.free_in_pauses += pauses_.length_before(start) - paused_while_busy_;
  }
  if (end < busy_until_) return;
  busy_until_ = end;
  paused_while_busy_ = pauses_.length_before(busy_until_);
}

void KernelSweep::add_pause(Nanos start, Nanos end) {
  summary_.pauses.add(end - start);
  pauses_.add(start, end);
  if (start <= busy_until_) paused_while_busy_ = pauses_.length_before(busy_until_);
}

KernelSummary KernelSweep::finish() && {
  list_types();
  list_steps();
  return std::move(summary_);
}

void KernelSweep::list_types() {
  std::map<std::uint64_t, Nanos> totals;
  for (const auto& [key, durations] : types_) totals[key.first] += durations.total;
  for (const auto& [key, durations] : types_) {
    const std::string_view core = index_.catalog->events()[low_of(key.second)];
    summary_.types.push_back({.device = std::string(index_.labels[high_of(key.first)]),
                              .model = std::string(index_.labels[low_of(key.first)]),
                              .type = std::string(index_.catalog->ops[high_of(key.second)]),
                              .core = std::string(core == unknown_core ? "N/A" : core),
                              .durations = durations,
                              .share = fraction(durations.total, totals[key.first])});
  }
  std::ranges::sort(summary_.types, {}, [](const TypeTime& line) {
    return std::tuple(number_order(line.device), std::string_view(line.model), -line.durations.total,
                      std::string_view(line.type), std::string_view(line.core));
  });
}

void KernelSweep::list_steps() {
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
    const Nanos span = (is_last ? step.end : steps_[i + 1].start) - step.start;
    summary_.steps.push_back(
        {.device = std::string(index_.labels[step.device]),
         .step = step.number,
         .start = step.start,
         .span = span,
         .computing = step.computing.length(),
         .communication = step.communication.length(),
         .overlapped = step.computing.length() + step.communication.length() - step.either.length(),
         .free = std::max<Nanos>(0, span - step.either.length()),
         .bubble = step.bubble});
  }
}

}  // namespace ada::capture
