#include "stages/structure/order/boundaries.hpp"

#include <algorithm>

namespace ada::structure {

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

BoundaryCutter::Pause BoundaryCutter::longest_pause(const PassBoundary& boundary) const {
  constexpr Nanos outlier_factor = 2;
  Position before = boundary.earliest;
  Nanos longest = 0;
  Nanos next_longest = 0;
  for (Position at = boundary.earliest; at <= std::min(boundary.latest, sequence_.size() - 1); ++at) {
    const Nanos idle = sequence_[at].idle;
    next_longest = std::max(next_longest, std::min(idle, longest));
    if (idle > longest) before = at;
    longest = std::max(longest, idle);
  }
  return {before, longest / outlier_factor > next_longest};
}

void BoundaryCutter::learn(const PassBoundary& boundary) {
  ++boundaries_;
  with_pause_ += longest_pause(boundary).stands_out ? 1 : 0;
}

Position BoundaryCutter::cut(const PassBoundary& boundary) const {
  constexpr double nearly_all = 0.9;
  const bool cuts_at_pauses = fraction(with_pause_, boundaries_) >= nearly_all;
  if (boundary.has_embedding && !cuts_at_pauses) return boundary.latest;
  // The pause before the capture's first kernel is not known.
  return boundary.earliest == 0 || !cuts_at_pauses ? boundary.earliest : longest_pause(boundary).before;
}

}  // namespace ada::structure
