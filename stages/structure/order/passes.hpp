#pragma once

#include <cstdint>
#include <optional>

#include "stages/structure/order/attentions.hpp"

namespace ada::structure {

// Hybrid models repeat their kinds of layer at least this often. A longer period is therefore a pass.
inline constexpr std::int64_t longest_layer_cycle = 8;

// How a transformer's attentions divide into forward passes.
struct Passes {
  std::int64_t length = 0;  // the attentions of one pass
  // The same for a draft model, or for layers that a backward pass computes again. 0 if there are none.
  std::int64_t extra_length = 0;
  LongList<AttentionRun> runs;  // all of them; the capture may cut the first and the last
  bool has_layers = false;      // the other kernels confirm that each layer has one attention

  // A pass may have lost a record, or have an image encoder before it.
  [[nodiscard]] bool is_pass(std::int64_t attentions) const { return 2 * attentions > length; }
};

struct ForwardPasses {
  Attentions attentions;
  std::optional<Passes> passes;  // nothing if the evidence is weak or contradicts itself
};

// `marked` are the iterations that the host's marks give, if any.
ForwardPasses find_passes(const Sequence& sequence, const Cuts& marked);

}  // namespace ada::structure
