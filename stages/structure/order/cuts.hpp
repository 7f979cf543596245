#pragma once

#include "stages/structure/order/passes.hpp"

// Iterations from the order of the kernels alone. There are no cuts where the order leaves doubt.
namespace ada::structure {

// Where one iteration may end and the next begin. The kernels in between only tidy up or prepare.
struct PassBoundary {
  Position earliest = 0;
  Position latest = 0;
  bool has_embedding = false;  // at `latest`
};

// `between` may have kernels of a layer only at its very start.
PassBoundary boundary_in(const Sequence& sequence, KernelRange between);

// An optimizer's kernels end an iteration. Without training, each forward pass begins one.
Cuts cuts_by_repetition(const Sequence& sequence, const ForwardPasses& forward);

// For any other model: all kernels, from the first to the last, repeat exactly.
Cuts cuts_at_periods(const Sequence& sequence, const Attentions& attentions);

}  // namespace ada::structure
