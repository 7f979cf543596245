#pragma once

#include <optional>

#include "stages/structure/order/passes.hpp"

// Iterations from the order of the kernels alone. Each function gives no cuts where it is not sure.
namespace ada::structure {

// Uses one of the two below, or else looks for an exact period.
Cuts cuts_by_repetition(const Sequence& sequence, const Attentions& attentions,
                        const std::optional<Passes>& passes);

// Inference: each forward pass begins one, and a draft model's passes belong to that before them.
Cuts cuts_at_passes(const Sequence& sequence, const Attentions& attentions, const Passes& passes);

// Training: the kernels of the `optimizer` end one.
Cuts cuts_after_optimizer(const Sequence& sequence, const Attentions& attentions,
                          const std::optional<Passes>& passes, KernelRole optimizer);

}  // namespace ada::structure
