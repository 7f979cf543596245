#include "stages/structure/order/seams.hpp"

#include <algorithm>

namespace ada::structure {

Seam seam_in(const Sequence& sequence, Stretch between) {
  Stretch open = sequence.after_last(between, is_any(closings));
  Position embedding = sequence.first_in(open, is_any(set_of(Landmark::embedding)));
  if (embedding == open.to) {
    // Without a sampler to go by, a lookup that a matmul follows picks the rows for the LM head.
    const Position last_lookup = sequence.last_in(open, is_any(lookups));
    if (last_lookup == open.to) return {open.from, open.to, false};
    if (open.from == between.from) open.from = sequence.after_last({open.from, last_lookup}, is_matmul).from;
    embedding = sequence.first_in(open, is_any(lookups));
  }
  return {sequence.after_last({open.from, embedding}, is_matmul).from, embedding, true};
}

SeamCutter::Pause SeamCutter::longest_pause(const Seam& seam) const {
  Position before = seam.earliest;
  Nanos longest = 0;
  Nanos next_longest = 0;
  for (Position at = seam.earliest; at <= std::min(seam.latest, sequence_.size() - 1); ++at) {
    const Nanos idle = sequence_[at].idle;
    next_longest = std::max(next_longest, std::min(idle, longest));
    if (idle > longest) before = at;
    longest = std::max(longest, idle);
  }
  return {before, longest / 2 > next_longest};
}

void SeamCutter::learn(const Seam& seam) {
  ++seams_;
  with_pause_ += longest_pause(seam).stands_out ? 1 : 0;
}

Position SeamCutter::cut(const Seam& seam) const {
  constexpr double nearly_all = 0.9;
  const bool cuts_at_pauses = fraction(with_pause_, seams_) >= nearly_all;
  if (seam.has_embedding && !cuts_at_pauses) return seam.latest;
  // The pause before the capture's first kernel is not known.
  return seam.earliest == 0 || !cuts_at_pauses ? seam.earliest : longest_pause(seam).before;
}

}  // namespace ada::structure
