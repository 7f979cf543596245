#include <boost/unordered/unordered_flat_set.hpp>

#include <algorithm>
#include <bit>

#include "stages/structure/finder/layout.hpp"

namespace ada::structure {
namespace {

struct Batch {
  std::int64_t tokens = 0;
  std::int64_t requests = 0;  // the rows of the LM head, or of the sampler if those are far fewer
  bool is_sampled = false;
  bool has_two_attentions = false;
};

Batch batch_of(const DeviceView& view, const Layout& layout, AttentionRun pass, Position end) {
  const auto facts_at = [&](Position at) -> const DeviceView::SignatureFacts& {
    return view.signatures[view[layout.sequence[at].task].signature];
  };
  const Attentions& attentions = layout.attentions;
  Batch batch;
  // An attention's projection has a row for each token, while an expert's matmul has only some.
  boost::unordered_flat_set<std::uint32_t> in_layers;
  const std::int64_t sampled_layers = std::min(pass.count - 1, longest_layer_cycle);
  for (std::int64_t index = pass.end() - sampled_layers; index < pass.end(); ++index) {
    const KernelRange gap = attentions.gap(index);
    std::int64_t rows = 0;
    for (Position at = gap.from; at < gap.to; ++at) {
      if (layout.sequence[at].family != Family::matmul) continue;
      in_layers.insert(facts_at(at).symbol);
      if (rows == 0) rows = facts_at(at).rows;
    }
    batch.tokens = std::max(batch.tokens, rows);
    batch.has_two_attentions |= attentions[index].has_two_types;
  }

  const KernelRange tail = attentions.gap(pass.end());
  double largest_weight = 0;
  std::int64_t sampled_rows = 0;
  for (Position at = tail.from; at < std::min(tail.to, end); ++at) {
    const DeviceView::SignatureFacts& facts = facts_at(at);
    if (facts.role == KernelRole::embedding) break;
    if (facts.role == KernelRole::sampling) {
      batch.is_sampled = true;
      sampled_rows = std::max(sampled_rows, facts.rows);
    } else if (facts.rows > 0 && view.weight_of(facts) > largest_weight && !batch.is_sampled &&
               !in_layers.contains(facts.symbol)) {
      largest_weight = view.weight_of(facts);
      batch.requests = facts.rows;
    }
  }
  // A classifier's head is small, and its rows are no requests.
  constexpr double smallest_lm_head = 4e6;
  if (!batch.is_sampled && largest_weight < smallest_lm_head) batch.requests = 0;
  // Some programs compute every token's logits and then sample only the last. A step that verifies a draft
  // has a few rows for each request too, and is a decode.
  constexpr std::int64_t longest_draft = 8;
  if (sampled_rows > 0 && batch.requests > longest_draft * sampled_rows) batch.requests = sampled_rows;
  return batch;
}

// It depends on this batch alone, so iterations with the same kernels and shapes get the same kind.
IterationKind kind_of_batch(const Batch& batch, bool is_replayed) {
  constexpr std::int64_t least_padding = 4;
  constexpr std::int64_t prompt_alignment = 16;
  const auto [tokens, requests, is_sampled, has_two_attentions] = batch;
  if (tokens == 0 || requests == 0 || requests > tokens) return IterationKind::unknown;
  // A graph is made for a few sizes, and a batch is padded to the next. Without a sampler, a row of logits
  // for each token may be a text that is being scored.
  const auto padded = static_cast<std::int64_t>(std::bit_ceil(static_cast<std::uint64_t>(requests)));
  if (tokens == requests || (is_replayed && tokens <= std::max(padded, requests + least_padding)))
    return is_sampled || tokens == 1 || is_replayed ? IterationKind::decode : IterationKind::unknown;
  if (requests == 1) return IterationKind::prefill;
  if (has_two_attentions) return IterationKind::mixed;
  // Prompts of one length divide evenly. Decodes among them, of one token each, would not.
  return tokens % (prompt_alignment * requests) == 0 ? IterationKind::prefill : IterationKind::unknown;
}

}  // namespace

void describe_batch(const DeviceView& view, const Layout& layout, TaskRange tasks, Iteration& iteration) {
  if (!layout.passes) return;
  const KernelRange within = layout.kernels_of(tasks);
  Batch batch;
  std::int64_t passes = 0;
  layout.for_each_run(within, [&](AttentionRun run) {
    if (layout.passes->is_pass(run.count) && passes++ == 0) batch = batch_of(view, layout, run, within.to);
  });
  if (batch.tokens > 0) iteration.tokens = batch.tokens;
  if (iteration.kind == IterationKind::unknown && passes == 1 && !layout.sequence.has(training_roles))
    iteration.kind = kind_of_batch(batch, iteration.is_replayed);
}

}  // namespace ada::structure
