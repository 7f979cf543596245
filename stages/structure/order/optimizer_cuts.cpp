#include <algorithm>

#include "stages/structure/order/boundaries.hpp"
#include "stages/structure/order/repetition.hpp"

namespace ada::structure {
namespace {

// From the end of one optimizer's kernels to the end of the next one's, or to the capture's edge.
struct TrainingStep {
  KernelRange kernels;
  PassBoundary boundary;  // at its start
  bool receives;          // from the stage before, at its start
  std::int64_t attentions;
  std::int64_t matmuls;
  std::int64_t opening_matmuls;  // before its first attention, or all if it has none
  std::int64_t updates;          // the optimizer's kernels
};

TrainingStep training_step(const Sequence& sequence, const Attentions& attentions, KernelRange kernels,
                           KernelRole optimizer) {
  const std::int64_t first = attentions.index_at(kernels.from);
  const std::int64_t count = attentions.index_at(kernels.to) - first;
  const KernelRange opening{kernels.from, sequence.first_in(kernels, [optimizer](const Kernel& kernel) {
                              return kernel.multiplies() ||
                                     kernel.is(pass_end_roles | set_of(KernelRole::attention, optimizer));
                            })};
  return {.kernels = kernels,
          .boundary = boundary_in(sequence, opening),
          .receives = sequence.count_in(opening, is_any(set_of(KernelRole::send_receive))) > 0,
          .attentions = count,
          .matmuls = sequence.count_in(kernels, is_matmul),
          .opening_matmuls =
              sequence.count_in({kernels.from, count > 0 ? attentions[first].at : kernels.to}, is_matmul),
          .updates = sequence.count_in(kernels, is_any(set_of(optimizer)))};
}

// The last is what follows the last optimizer, and may be empty.
LongList<TrainingStep> training_steps(const Sequence& sequence, const Attentions& attentions,
                                      KernelRole optimizer) {
  // Some optimizers have matmuls between their kernels, so a backward pass parts two of them more surely.
  const bool has_backward = sequence.has(set_of(KernelRole::backward));
  LongList<TrainingStep> steps(sequence.budget);
  KernelRange open;
  const auto close = [&] {
    steps.push_back(training_step(sequence, attentions, open, optimizer));
    open.from = open.to;
  };
  for (Position at = 0; at < sequence.size(); ++at) {
    const Kernel kernel = sequence[at];
    if (kernel.role == optimizer) open.to = at + 1;
    if (open.size() > 0 && (has_backward ? kernel.role == KernelRole::backward : kernel.multiplies()))
      close();
  }
  if (open.size() > 0) close();
  open.to = sequence.size();
  close();
  return steps;
}

bool starts_like(const TrainingStep& first, const TrainingStep& whole) {
  if (first.attentions < whole.attentions || (whole.receives && !first.receives)) return false;
  if (first.attentions > 0 && first.boundary.has_embedding) return true;
  return first.opening_matmuls >= whole.opening_matmuls &&
         (first.boundary.has_embedding || !whole.boundary.has_embedding);
}

// With no whole step to compare it with, the first must begin as a forward pass does.
bool starts_alone(const Sequence& sequence, const Attentions& attentions, const std::optional<Passes>& passes,
                  const LongList<TrainingStep>& steps) {
  if (!passes || passes->runs[0].count != passes->length) return false;
  const TrainingStep first = steps[0];
  const KernelRange head = attentions.gap(0);
  return first.attentions >= std::max(passes->length, steps.back().attentions) &&
         sequence.count_in(head, is_any(pass_end_roles)) == 0 &&
         (first.boundary.has_embedding || first.receives);
}

}  // namespace

Cuts cuts_after_optimizer(const Sequence& sequence, const Attentions& attentions,
                          const std::optional<Passes>& passes, KernelRole optimizer) {
  const LongList<TrainingStep> steps = training_steps(sequence, attentions, optimizer);
  const std::int64_t last = steps.size() - 1;
  const TrainingStep first = steps[0];
  const TrainingStep rest = steps[last];
  Cuts cuts(sequence.budget);

  // The steps between two optimizers show what a whole one has.
  BoundaryCutter cutter(sequence);
  TrainingStep least = steps[1];
  std::int64_t fewest_updates = first.matmuls > 0 ? first.updates : 0;
  for (std::int64_t index = 1; index < last; ++index) {
    const TrainingStep step = steps[index];
    const bool is_a_step = passes ? step.attentions >= passes->length
                                  : step.matmuls > 0 && step.matmuls == least.matmuls && step.attentions != 1;
    if (!is_a_step) return cuts;
    cutter.learn(step.boundary);
    least.attentions = std::min(least.attentions, step.attentions);
    least.opening_matmuls = std::min(least.opening_matmuls, step.opening_matmuls);
    least.receives &= step.receives;
    least.boundary.has_embedding &= step.boundary.has_embedding;
    if (index + 1 < last)
      fewest_updates = fewest_updates == 0 ? step.updates : std::min(fewest_updates, step.updates);
  }
  const bool starts_whole =
      last == 1 ? starts_alone(sequence, attentions, passes, steps) : starts_like(first, least);
  // Matmuls that follow the optimizer, as for a metric, count to the next step, so a whole first one lacks
  // them.
  constexpr double nearly_all_matmuls = 0.9;
  const bool is_nearly_whole =
      first.matmuls < least.matmuls && fraction(first.matmuls, least.matmuls) >= nearly_all_matmuls;
  if (last > 1 && attentions.empty() && is_nearly_whole) return cuts;
  const bool goes_on = rest.matmuls > 0 || rest.boundary.has_embedding;
  const bool ends_whole = goes_on || steps[last - 1].updates >= fewest_updates;

  for (std::int64_t index = 0; index < last; ++index) {
    cuts.push_back({index == 0 ? 0 : cutter.cut(steps[index].boundary),
                    (index > 0 || starts_whole) && (index + 1 < last || ends_whole)});
  }
  if (goes_on) cuts.push_back({cutter.cut(rest.boundary), false});
  return cuts;
}

}  // namespace ada::structure
