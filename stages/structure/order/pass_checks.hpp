#pragma once

#include "stages/structure/order/passes.hpp"

// What the kernels around and within one run of attentions say of it.
namespace ada::structure {

// For the capture's first run, and for its last: whether kernels that no layer has come before it, or after
// it.
bool starts_a_pass(const Sequence& sequence, const Attentions& attentions, Run run);
bool ends_a_pass(const Sequence& sequence, const Attentions& attentions, Run run);

// Whether one of its gaps has so many kernels of its own that it may lie between two passes.
bool hides_a_seam(const Sequence& sequence, const Attentions& attentions, Run run);

// Whether its first or last attention is the only one of its type, as that of an image's encoder or decoder.
bool has_foreign_edge(const Sequence& sequence, const Attentions& attentions, Run run);

// Whether there are far more matmuls than the runs' layers account for. Those are then only a small model,
// such as a text encoder, beside one whose attention has an unknown name.
bool lies_mostly_outside(const Sequence& sequence, const Attentions& attentions, const LongList<Run>& runs);

// Not so with cross-attention, with layers whose attention has an unknown name, or with two halves of a batch
// that run side by side.
bool has_one_attention_a_layer(const Attentions& attentions, Run run);

}  // namespace ada::structure
