#pragma once

#include "stages/structure/order/sequence.hpp"

namespace ada::structure {

// Where one iteration may end and the next begin: after the last kernel that is surely the former's, and no
// later than the first that is surely the latter's. Between them lie kernels that tidy up or prepare.
struct PassBoundary {
  Position earliest = 0;
  Position latest = 0;
  bool has_embedding = false;  // at `latest`
};

// The boundary within `between`, which is known to hold no kernel of a layer but at its very start.
PassBoundary boundary_in(const Sequence& sequence, KernelRange between);

// Cuts all boundaries of a capture in the same way, so that iterations are alike: at the longest pause if
// nearly every boundary has one that stands out, and otherwise at the embedding.
class BoundaryCutter {
 public:
  explicit BoundaryCutter(const Sequence& sequence) : sequence_(sequence) {}

  void learn(const PassBoundary& boundary);
  [[nodiscard]] Position cut(const PassBoundary& boundary) const;

 private:
  struct Pause {
    Position before;
    bool stands_out;
  };
  [[nodiscard]] Pause longest_pause(const PassBoundary& boundary) const;

  const Sequence& sequence_;
  std::int64_t boundaries_ = 0;
  std::int64_t with_pause_ = 0;
};

}  // namespace ada::structure
