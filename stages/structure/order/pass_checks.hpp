#pragma once

#include "stages/structure/order/passes.hpp"

namespace ada::structure {

// Checks a guess at the passes against all the other kernels: how often each repeats, and where.
class PassChecks {
 public:
  PassChecks(const Sequence& sequence, const Attentions& attentions)
      : sequence_(sequence), attentions_(attentions) {}

  // For the capture's first run, and for its last: whether the capture has the pass's start, or its end.
  [[nodiscard]] bool starts_a_pass(AttentionRun run) const;
  [[nodiscard]] bool ends_a_pass(AttentionRun run) const;

  // Both are signs of a boundary within the run: one of these roles, or one gap with several rare kernels.
  [[nodiscard]] bool has_in_few_gaps(AttentionRun run, KernelRoles roles) const;
  [[nodiscard]] bool has_rare_kernels(AttentionRun run) const;

  // Whether so many matmuls lie outside the layers that they may be a pass whose attention we do not know.
  [[nodiscard]] bool misses_a_pass(const Passes& passes) const;

  [[nodiscard]] bool has_one_attention_a_layer(AttentionRun run) const;

 private:
  [[nodiscard]] bool has_non_layer_kernels(AttentionRun run, KernelRange edge) const;
  [[nodiscard]] bool has_layers_without_attention(AttentionRun run) const;
  [[nodiscard]] bool has_attentions_without_layer(AttentionRun run) const;
  [[nodiscard]] bool ends_in_another_model(AttentionRun run) const;
  [[nodiscard]] bool confirms_unknown_attentions(AttentionRun run) const;

  const Sequence& sequence_;
  const Attentions& attentions_;
};

}  // namespace ada::structure
