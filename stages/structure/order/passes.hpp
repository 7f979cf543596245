#pragma once

#include <cstdint>
#include <optional>

#include "stages/structure/order/attentions.hpp"
#include "stages/structure/order/run_tally.hpp"
#include "stages/structure/order/sequence.hpp"

namespace ada::structure {

// Attentions with no end of a pass between them.
struct Run {
  std::int64_t first;
  std::int64_t count;

  [[nodiscard]] std::int64_t end() const { return first + count; }
};

// How a transformer's attentions fall into forward passes.
struct Passes {
  RunLengths lengths;
  LongList<Run> runs;  // all of them; the first and the last may be cut
  // Nothing where a pass's attentions may not be one for each layer.
  std::optional<std::int64_t> layers;
};

// `marked` are the iterations that the host's marks give, if any. Nothing if the evidence is weak, or points
// two ways.
std::optional<Passes> find_passes(const Sequence& sequence, const Attentions& attentions, const Cuts& marked);

}  // namespace ada::structure
