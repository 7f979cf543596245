#include <algorithm>
#include <limits>

#include "stages/structure/order/repetition.hpp"
#include "stages/structure/order/seams.hpp"

namespace ada::structure {
namespace {

// An MoE exchanges tokens inside kernels in a graph, and by collectives outside one.
bool is_plain_matmul(const Kernel& kernel) { return kernel.family == Family::matmul; }

class PassCutter {
 public:
  PassCutter(const Sequence& sequence, const Attentions& attentions, const Passes& passes)
      : sequence_(sequence),
        attentions_(attentions),
        runs_(passes.runs),
        lengths_(passes.lengths),
        cutter_(sequence) {
    for (std::int64_t index = 1; index < runs_.size(); ++index) learn(index);
  }

  [[nodiscard]] Cuts cuts() const {
    Cuts cuts(sequence_.budget);
    std::int64_t others_in_a_row = 0;
    std::optional<Position> encoder;  // where the iteration began, if that was before its pass
    for (std::int64_t index = 0; index < runs_.size(); ++index) {
      const Run run = runs_[index];
      const bool is_last = index + 1 == runs_.size();
      if (is_pass(index)) {
        const Seam seam = seam_before(index);
        const Position start = encoder.value_or(cutter_.cut(seam));
        if (cuts.empty() && holds_work({0, start})) cuts.push_back({0, false});
        cuts.push_back({start, (index > 0 || starts_whole(seam)) && (!is_last || ends_whole())});
        others_in_a_row = 0;
        encoder.reset();
      } else if (lengths_.others > lengths_.layers && run.count == lengths_.others) {
        if (!encoder) encoder = cutter_.cut(seam_before(index));
      } else if (is_last && (lengths_.others > lengths_.layers || run.count > lengths_.others ||
                             others_in_a_row == lengths_.most_others)) {
        cuts.push_back({encoder.value_or(cutter_.cut(seam_before(index))), false});
        return cuts;
      } else {
        ++others_in_a_row;
      }
    }
    if (const std::optional<Position> next = encoder ? encoder : start_after_last_run())
      cuts.push_back({*next, false});
    return cuts;
  }

 private:
  static constexpr std::int64_t unknown = std::numeric_limits<std::int64_t>::max();

  [[nodiscard]] bool is_pass(std::int64_t index) const {
    // Where no seam parts an encoder from the pass that it feeds, the two end in a sampler.
    if (lengths_.others > lengths_.layers && runs_[index].count == lengths_.others)
      return sequence_.count_in(attentions_.gap(runs_[index].end()), is_any(closings)) > 0;
    const bool is_edge = index == 0 || index + 1 == runs_.size();
    return is_edge ? runs_[index].count == lengths_.layers : lengths_.is_pass(runs_[index].count);
  }

  [[nodiscard]] bool holds_work(Stretch stretch) const {
    return sequence_.first_in(stretch, [](const Kernel& kernel) {
      return kernel.multiplies() || kernel.is(closings | set_of(Landmark::attention));
    }) < stretch.to;
  }

  // The gap before a run begins with the rest of a layer and ends with the start of one.
  [[nodiscard]] Seam seam_before(std::int64_t index) const {
    const Run run = runs_[index];
    const Stretch gap = attentions_.gap(run.first);
    const Position layer =
        gap.to - (run.count > 1 ? sequence_.common_end(gap, attentions_.gap(run.first + 1)) : 0);
    Seam seam = seam_in(sequence_, {gap.from, layer});
    if (index > 0 && runs_[index - 1].count > 1) {
      const Position past_layer = gap.from + sequence_.common_start(gap, attentions_.gap(run.first - 1));
      seam.earliest = std::clamp(past_layer, seam.earliest, seam.latest);
    }
    return seam;
  }

  // The seams within the capture show what a whole pass has before its first attention and after its last.
  void learn(std::int64_t index) {
    const Seam seam = seam_before(index);
    const Stretch gap = attentions_.gap(runs_[index].first);
    if (is_pass(index)) {
      cutter_.learn(seam);
      all_embed_ &= seam.has_embedding;
      shortest_start_ = std::min(shortest_start_, gap.to - seam.latest);
    }
    if (runs_[index - 1].count == lengths_.others) return;
    const std::int64_t closing = sequence_.count_in(gap, is_any(closings));
    sampled_less_unsampled_ += closing > 0 ? 1 : -1;
    if (closing > 0) fewest_closings_ = std::min(fewest_closings_, closing);
    fewest_matmuls_ =
        std::min(fewest_matmuls_, sequence_.count_in({gap.from, seam.earliest}, is_plain_matmul));
  }

  [[nodiscard]] bool starts_whole(const Seam& first) const {
    if (first.has_embedding || first.earliest > 0) return true;
    if (shortest_start_ != unknown) return !all_embed_ && attentions_[0].at >= shortest_start_;
    return true;  // the search for passes has seen it start, or there would be none
  }

  [[nodiscard]] bool ends_whole() const {
    const Stretch tail = attentions_.gap(attentions_.size());
    if (sampled_less_unsampled_ > 0) return sequence_.count_in(tail, is_any(closings)) >= fewest_closings_;
    return fewest_matmuls_ == unknown || sequence_.count_in(tail, is_plain_matmul) >= fewest_matmuls_;
  }

  // The capture may end in a pass that has not reached its first attention.
  [[nodiscard]] std::optional<Position> start_after_last_run() const {
    const Stretch tail = attentions_.gap(attentions_.size());
    const Seam seam = seam_in(sequence_, tail);
    if (!seam.has_embedding) return std::nullopt;
    const bool is_sure =
        sequence_[seam.latest].landmark == Landmark::embedding ||
        (sequence_.count_in(tail, is_any(closings)) > 0 && holds_work({seam.latest, tail.to}));
    return is_sure ? std::optional(cutter_.cut(seam)) : std::nullopt;
  }

  const Sequence& sequence_;
  const Attentions& attentions_;
  const LongList<Run>& runs_;
  RunLengths lengths_;
  SeamCutter cutter_;

  bool all_embed_ = true;
  std::int64_t shortest_start_ = unknown;
  std::int64_t sampled_less_unsampled_ = 0;
  std::int64_t fewest_closings_ = unknown;
  std::int64_t fewest_matmuls_ = unknown;
};

}  // namespace

Cuts cuts_at_passes(const Sequence& sequence, const Attentions& attentions, const Passes& passes) {
  return PassCutter(sequence, attentions, passes).cuts();
}

}  // namespace ada::structure
