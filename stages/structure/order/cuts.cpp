#include "stages/structure/order/cuts.hpp"

#include <algorithm>
#include <limits>
#include <utility>

namespace ada::structure {
namespace {

constexpr std::int64_t no_count = std::numeric_limits<std::int64_t>::max();

// A boundary with the two places at which it may be cut. They are found together, since going back to the
// kernels later would read the whole spill file again.
struct CutChoices : PassBoundary {
  Cut at_embedding{};  // or at the boundary's start, if it has none
  Cut at_pause{};      // after its longest pause
  bool has_clear_pause = false;
};

CutChoices choices_in(const Sequence& sequence, const PassBoundary& boundary) {
  constexpr Nanos outlier_factor = 2;
  Position after = boundary.earliest;
  Nanos longest = 0;
  Nanos next_longest = 0;
  for (Position at = boundary.earliest; at <= std::min(boundary.latest, sequence.size() - 1); ++at) {
    const Nanos idle = sequence[at].idle;
    next_longest = std::max(next_longest, std::min(idle, longest));
    if (idle > longest) after = at;
    longest = std::max(longest, idle);
  }
  // The pause before the capture's first kernel is not known.
  return {boundary, cut_at(sequence, boundary.has_embedding ? boundary.latest : boundary.earliest),
          cut_at(sequence, boundary.earliest == 0 ? 0 : after), longest / outlier_factor > next_longest};
}

// What an iteration has at its start and at its end. The capture's first iteration is whole if it starts
// with as much as the others do, and its last if it ends with as much.
struct IterationEdges {
  CutChoices start;
  bool has_all_layers = false;
  bool receives = false;  // from the stage before, at its start
  std::int64_t attentions = no_count;
  std::int64_t first_matmuls = no_count;  // before its first attention; all if it has none
  std::int64_t last_matmuls = no_count;   // after its last attention
  std::int64_t last_kernels = no_count;   // of its sampler or optimizer

  [[nodiscard]] bool starts_like(const IterationEdges& least) const {
    if (least.attentions == no_count) return true;  // nothing to compare with, so the caller has checked it
    if (attentions < least.attentions || (least.receives && !receives)) return false;
    return (attentions > 0 && start.has_embedding) ||
           (first_matmuls >= least.first_matmuls && (start.has_embedding || !least.start.has_embedding));
  }

  [[nodiscard]] bool ends_like(const IterationEdges& least) const {
    if (least.last_kernels == no_count) return true;
    return least.last_kernels > 0 ? last_kernels >= least.last_kernels : last_matmuls >= least.last_matmuls;
  }
};

// All boundaries are cut in the same way, so that the iterations are alike: at the longest pause if nearly
// each has one that stands out, and otherwise at the embedding.
Cuts cuts_before(const Sequence& sequence, const LongList<IterationEdges>& iterations) {
  constexpr double nearly_all = 0.9;
  const std::int64_t last = iterations.size() - 1;
  IterationEdges least{.start = {{.has_embedding = true}}, .receives = true};
  std::int64_t boundaries = 0;
  std::int64_t with_pause = 0;
  for (std::int64_t i = 0; i <= last; ++i) {
    const IterationEdges one = iterations[i];
    if (one.has_all_layers && i < last) {
      least.last_matmuls = std::min(least.last_matmuls, one.last_matmuls);
      least.last_kernels = std::min(least.last_kernels, one.last_kernels);
    }
    if (!one.has_all_layers || i == 0) continue;
    least.attentions = std::min(least.attentions, one.attentions);
    least.first_matmuls = std::min(least.first_matmuls, one.first_matmuls);
    least.start.has_embedding &= one.start.has_embedding;
    least.receives &= one.receives;
    ++boundaries;
    with_pause += one.start.has_clear_pause ? 1 : 0;
  }

  const bool cuts_at_pauses = fraction(with_pause, boundaries) >= nearly_all;
  Cuts cuts(sequence.budget);
  for (std::int64_t i = 0; i <= last; ++i) {
    const IterationEdges one = iterations[i];
    Cut cut = cuts_at_pauses ? one.start.at_pause : one.start.at_embedding;
    cut.is_whole =
        one.has_all_layers && (i > 0 || one.starts_like(least)) && (i < last || one.ends_like(least));
    cuts.push_back(cut);
  }
  return cuts;
}

bool runs_the_model(const Sequence& sequence, KernelRange range) {
  return sequence.count_in(range, [](const Kernel& kernel) {
    return kernel.multiplies() || kernel.is(pass_end_roles | set_of(KernelRole::attention));
  }) > 0;
}

// The gap before a run begins with the rest of a layer, and ends with the start of one.
PassBoundary boundary_before(const Sequence& sequence, const Attentions& attentions, std::int64_t first) {
  const KernelRange gap = attentions.gap(first);
  const std::int64_t of_next_layer =
      first < attentions.size() ? sequence.common_end(gap, attentions.gap(first + 1)) : 0;
  PassBoundary boundary = boundary_in(sequence, {gap.from, gap.to - of_next_layer});
  if (first > 1) {
    const Position past_layer = gap.from + sequence.common_start(gap, attentions.gap(first - 1));
    boundary.earliest = std::clamp(past_layer, boundary.earliest, boundary.latest);
  }
  return boundary;
}

// A draft model's passes belong to the iteration before them.
Cuts cuts_at_passes(const Sequence& sequence, const Attentions& attentions, const Passes& passes) {
  // An MoE exchanges tokens inside kernels in a graph, and by collectives outside one.
  const auto is_plain_matmul = [](const Kernel& kernel) { return kernel.family == Family::matmul; };
  LongList<IterationEdges> iterations(sequence.budget);
  const std::int64_t last = passes.runs.size() - 1;
  for (std::int64_t i = 0; i <= last; ++i) {
    const AttentionRun run = passes.runs[i];
    const bool is_pass = i == 0 || i == last ? run.count >= passes.length : passes.is_pass(run.count);
    if (!is_pass && (i < last || run.count <= passes.extra_length)) continue;
    const PassBoundary start = boundary_before(sequence, attentions, run.first);
    if (iterations.empty() && runs_the_model(sequence, {0, start.earliest})) iterations.push_back({});
    KernelRange tail = attentions.gap(run.end());
    const std::int64_t samplers = sequence.count_in(tail, is_any(pass_end_roles));
    if (i < last) tail.to = boundary_before(sequence, attentions, run.end()).earliest;
    iterations.push_back(
        {.start = choices_in(sequence, start),
         .has_all_layers = is_pass,
         .attentions = passes.length,
         .first_matmuls = sequence.count_in({start.latest, attentions[run.first].at}, is_matmul),
         .last_matmuls = sequence.count_in(tail, is_plain_matmul),
         .last_kernels = samplers});
  }
  // The capture may end in a pass that has not reached its first attention.
  const KernelRange tail = attentions.gap(attentions.size());
  const PassBoundary next = boundary_in(sequence, tail);
  if (next.has_embedding && (sequence[next.latest].role == KernelRole::embedding ||
                             (next.earliest > tail.from && sequence[next.earliest - 1].is(pass_end_roles) &&
                              runs_the_model(sequence, {next.latest, tail.to}))))
    iterations.push_back({.start = choices_in(sequence, next)});
  return cuts_before(sequence, iterations);
}

// `kernels` reach from the end of one optimizer to the end of the next, or to the capture's edge.
IterationEdges training_step(const Sequence& sequence, const ForwardPasses& forward, KernelRange kernels,
                             KernelRole optimizer) {
  const std::int64_t first = forward.attentions.index_at(kernels.from);
  const std::int64_t count = forward.attentions.index_at(kernels.to) - first;
  const KernelRange opening{kernels.from, sequence.first_in(kernels, [optimizer](const Kernel& kernel) {
                              return kernel.multiplies() ||
                                     kernel.is(pass_end_roles | set_of(KernelRole::attention, optimizer));
                            })};
  const std::int64_t matmuls =
      sequence.count_in({kernels.from, count > 0 ? forward.attentions[first].at : kernels.to}, is_matmul);
  const std::int64_t updates = sequence.count_in(kernels, is_any(set_of(optimizer)));
  const PassBoundary start = boundary_in(sequence, opening);
  return {.start = choices_in(sequence, kernels.from == 0 ? PassBoundary{0, 0, start.has_embedding} : start),
          .has_all_layers =
              updates > 0 && (forward.passes ? count >= forward.passes->length : matmuls > 0 && count != 1),
          .receives = sequence.count_in(opening, is_any(set_of(KernelRole::send_receive))) > 0,
          .attentions = count,
          .first_matmuls = matmuls,
          .last_kernels = updates};
}

Cuts cuts_after_optimizer(const Sequence& sequence, const ForwardPasses& forward, KernelRole optimizer) {
  // Some optimizers have matmuls between their kernels, so a backward pass separates two of them more surely.
  const bool has_backward = sequence.has(set_of(KernelRole::backward));
  LongList<IterationEdges> steps(sequence.budget);
  KernelRange open;
  for (Position at = 0; at <= sequence.size(); ++at) {
    const Kernel kernel = sequence[std::min(at, sequence.size() - 1)];
    if (at < sequence.size() && kernel.role == optimizer) open.to = at + 1;
    const bool resumes_training = has_backward ? kernel.role == KernelRole::backward : kernel.multiplies();
    if (open.size() == 0 || (at < sequence.size() && !resumes_training)) continue;
    steps.push_back(training_step(sequence, forward, open, optimizer));
    open.from = open.to;
  }
  const IterationEdges rest = training_step(sequence, forward, {open.from, sequence.size()}, optimizer);

  IterationEdges first = steps[0];
  for (std::int64_t i = 1; i < steps.size(); ++i) {
    const IterationEdges step = steps[i];
    if (!step.has_all_layers) return Cuts(sequence.budget);
    // Without layers to go by, the steps must have the same matmuls. Those that follow the optimizer, as for
    // a metric, count to the next step. So a first step that lacks only a few may or may not be whole.
    constexpr double nearly_all_matmuls = 0.9;
    const double of_first = fraction(first.first_matmuls, step.first_matmuls);
    if (!forward.passes &&
        (step.first_matmuls != steps[1].first_matmuls || step.attentions != steps[1].attentions ||
         (step.attentions == 0 && of_first >= nearly_all_matmuls && of_first < 1)))
      return Cuts(sequence.budget);
  }
  // With no other step to compare it with, the first must begin as a forward pass does.
  if (steps.size() == 1) {
    first.has_all_layers &= forward.passes && forward.passes->runs[0].count == forward.passes->length &&
                            first.attentions >= rest.attentions &&
                            !forward.attentions[0].follows(pass_end_roles) &&
                            (first.start.has_embedding || first.receives);
    steps.set(0, first);
  }
  if (rest.first_matmuls > 0 || rest.attentions > 0 || rest.start.has_embedding) steps.push_back(rest);
  return cuts_before(sequence, steps);
}

}  // namespace

PassBoundary boundary_in(const Sequence& sequence, KernelRange between) {
  KernelRange open = sequence.after_last(between, is_any(pass_end_roles));
  Position embedding = sequence.first_in(open, is_any(set_of(KernelRole::embedding)));
  if (embedding == open.to) {
    // Without a sampler to go by, a lookup that a matmul follows picks the rows for the LM head.
    const Position last_lookup = sequence.last_in(open, is_any(lookup_roles));
    if (last_lookup == open.to) return {open.from, open.to, false};
    if (open.from == between.from) open.from = sequence.after_last({open.from, last_lookup}, is_matmul).from;
    embedding = sequence.first_in(open, is_any(lookup_roles));
  }
  return {sequence.after_last({open.from, embedding}, is_matmul).from, embedding, true};
}

Cuts cuts_by_repetition(const Sequence& sequence, const ForwardPasses& forward) {
  const bool has_backward = sequence.has(set_of(KernelRole::backward));
  if (sequence.has(set_of(KernelRole::optimizer)))
    return cuts_after_optimizer(sequence, forward, KernelRole::optimizer);
  if (has_backward && sequence.has(set_of(KernelRole::update)))
    return cuts_after_optimizer(sequence, forward, KernelRole::update);
  return forward.passes && !has_backward ? cuts_at_passes(sequence, forward.attentions, *forward.passes)
                                         : cuts_at_periods(sequence, forward.attentions);
}

}  // namespace ada::structure
