#include <algorithm>
#include <limits>
#include <utility>

#include "stages/structure/order/boundaries.hpp"
#include "stages/structure/order/repetition.hpp"

namespace ada::structure {
namespace {

// An MoE exchanges tokens inside kernels in a graph, and by collectives outside one.
bool is_plain_matmul(const Kernel& kernel) { return kernel.family == Family::matmul; }

class PassCutter {
 public:
  PassCutter(const Sequence& sequence, const Attentions& attentions, const Passes& passes)
      : sequence_(sequence), attentions_(attentions), runs_(passes.runs), passes_(passes), cutter_(sequence) {
    for (std::int64_t index = 1; index < runs_.size(); ++index) learn(index);
  }

  [[nodiscard]] Cuts cuts() const {
    Cuts cuts(sequence_.budget);
    std::int64_t drafts = 0;  // since the last pass
    std::int64_t most_drafts = 0;
    for (std::int64_t index = 0; index < runs_.size(); ++index) {
      const bool is_last = index + 1 == runs_.size();
      if (is_pass(index)) {
        const PassBoundary boundary = boundary_before(index);
        const Position start = cutter_.cut(boundary);
        if (cuts.empty() && holds_work({0, start})) cuts.push_back({0, false});
        cuts.push_back({start, (index > 0 || starts_whole(boundary)) && (!is_last || ends_whole())});
        most_drafts = std::max(most_drafts, std::exchange(drafts, 0));
      } else if (is_last &&
                 (runs_[index].count > passes_.extra_length || (drafts > 0 && drafts == most_drafts))) {
        cuts.push_back({cutter_.cut(boundary_before(index)), false});
        return cuts;
      } else {
        ++drafts;
      }
    }
    if (const std::optional<Position> next = start_after_last_run()) cuts.push_back({*next, false});
    return cuts;
  }

 private:
  static constexpr std::int64_t unknown = std::numeric_limits<std::int64_t>::max();

  [[nodiscard]] bool is_pass(std::int64_t index) const {
    const bool is_edge = index == 0 || index + 1 == runs_.size();
    return is_edge ? runs_[index].count >= passes_.length : passes_.is_pass(runs_[index].count);
  }

  [[nodiscard]] bool holds_work(KernelRange range) const {
    return sequence_.first_in(range, [](const Kernel& kernel) {
      return kernel.multiplies() || kernel.is(pass_end_roles | set_of(KernelRole::attention));
    }) < range.to;
  }

  // The gap before a run begins with the rest of a layer and ends with the start of one.
  [[nodiscard]] PassBoundary boundary_before(std::int64_t index) const {
    const AttentionRun run = runs_[index];
    const KernelRange gap = attentions_.gap(run.first);
    const Position layer =
        gap.to - (run.count > 1 ? sequence_.common_end(gap, attentions_.gap(run.first + 1)) : 0);
    PassBoundary boundary = boundary_in(sequence_, {gap.from, layer});
    if (index > 0 && runs_[index - 1].count > 1) {
      const Position past_layer = gap.from + sequence_.common_start(gap, attentions_.gap(run.first - 1));
      boundary.earliest = std::clamp(past_layer, boundary.earliest, boundary.latest);
    }
    return boundary;
  }

  // The boundaries within the capture show what a whole pass has before its first attention and after its
  // last.
  void learn(std::int64_t index) {
    const PassBoundary boundary = boundary_before(index);
    const KernelRange gap = attentions_.gap(runs_[index].first);
    if (is_pass(index)) {
      cutter_.learn(boundary);
      all_embed_ &= boundary.has_embedding;
      shortest_start_ = std::min(shortest_start_, gap.to - boundary.latest);
    }
    if (runs_[index - 1].count == passes_.extra_length) return;
    const std::int64_t samplers = sequence_.count_in(gap, is_any(pass_end_roles));
    sampled_less_unsampled_ += samplers > 0 ? 1 : -1;
    if (samplers > 0) fewest_samplers_ = std::min(fewest_samplers_, samplers);
    fewest_matmuls_ =
        std::min(fewest_matmuls_, sequence_.count_in({gap.from, boundary.earliest}, is_plain_matmul));
  }

  [[nodiscard]] bool starts_whole(const PassBoundary& first) const {
    if (first.has_embedding || first.earliest > 0) return true;
    if (shortest_start_ != unknown) return !all_embed_ && attentions_[0].at >= shortest_start_;
    return true;  // the search for passes has seen it start, or there would be none
  }

  [[nodiscard]] bool ends_whole() const {
    const KernelRange tail = attentions_.gap(attentions_.size());
    if (sampled_less_unsampled_ > 0)
      return sequence_.count_in(tail, is_any(pass_end_roles)) >= fewest_samplers_;
    return fewest_matmuls_ == unknown || sequence_.count_in(tail, is_plain_matmul) >= fewest_matmuls_;
  }

  // The capture may end in a pass that has not reached its first attention.
  [[nodiscard]] std::optional<Position> start_after_last_run() const {
    const KernelRange tail = attentions_.gap(attentions_.size());
    const PassBoundary boundary = boundary_in(sequence_, tail);
    if (!boundary.has_embedding) return std::nullopt;
    const bool is_sure =
        sequence_[boundary.latest].role == KernelRole::embedding ||
        (sequence_.count_in(tail, is_any(pass_end_roles)) > 0 && holds_work({boundary.latest, tail.to}));
    return is_sure ? std::optional(cutter_.cut(boundary)) : std::nullopt;
  }

  const Sequence& sequence_;
  const Attentions& attentions_;
  const LongList<AttentionRun>& runs_;
  const Passes& passes_;
  BoundaryCutter cutter_;

  bool all_embed_ = true;
  std::int64_t shortest_start_ = unknown;
  std::int64_t sampled_less_unsampled_ = 0;
  std::int64_t fewest_samplers_ = unknown;
  std::int64_t fewest_matmuls_ = unknown;
};

}  // namespace

Cuts cuts_at_passes(const Sequence& sequence, const Attentions& attentions, const Passes& passes) {
  return PassCutter(sequence, attentions, passes).cuts();
}

}  // namespace ada::structure
