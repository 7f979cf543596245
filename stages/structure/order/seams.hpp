#pragma once

#include "stages/structure/order/sequence.hpp"

namespace ada::structure {

// Where one iteration may end and the next begin: after the last kernel that is surely the former's, and no
// later than the first that is surely the latter's. Between them lie kernels that tidy up or prepare.
struct Seam {
  Position earliest = 0;
  Position latest = 0;
  bool has_embedding = false;  // at `latest`
};

// The seam within `between`, which is known to hold no kernel of a layer but at its very start.
Seam seam_in(const Sequence& sequence, Stretch between);

// Cuts all seams of a capture in the same way, so that iterations are alike: at the longest pause if nearly
// every seam has one that stands out, and otherwise at the embedding.
class SeamCutter {
 public:
  explicit SeamCutter(const Sequence& sequence) : sequence_(sequence) {}

  void learn(const Seam& seam);
  [[nodiscard]] Position cut(const Seam& seam) const;

 private:
  struct Pause {
    Position before;
    bool stands_out;
  };
  [[nodiscard]] Pause longest_pause(const Seam& seam) const;

  const Sequence& sequence_;
  std::int64_t seams_ = 0;
  std::int64_t with_pause_ = 0;
};

}  // namespace ada::structure
