#include "stages/structure/finder/batches.hpp"

#include <boost/unordered/unordered_flat_set.hpp>

#include <algorithm>
#include <bit>

namespace ada::structure {

const DeviceView::SignatureFacts& BatchReader::facts_at(Position at) const {
  return view_.signatures[view_[outline_.sequence[at].task].signature];
}

BatchReader::Batch BatchReader::batch_of(Run pass, Position end) const {
  const Attentions& attentions = outline_.attentions;
  Batch batch;
  // An attention's projection has a row for each token, while an expert's matmul has only some.
  boost::unordered_flat_set<std::uint32_t> in_layers;
  const std::int64_t sampled_layers = std::min(pass.count - 1, RunLengths::many_layers);
  for (std::int64_t index = pass.end() - sampled_layers; index < pass.end(); ++index) {
    const Stretch gap = attentions.gap(index);
    std::int64_t rows = 0;
    for (Position at = gap.from; at < gap.to; ++at) {
      if (outline_.sequence[at].family != Family::matmul) continue;
      in_layers.insert(facts_at(at).symbol);
      if (rows == 0) rows = facts_at(at).rows;
    }
    batch.tokens = std::max(batch.tokens, rows);
    batch.has_two_attentions |= attentions[index].has_two_types;
  }

  const Stretch tail = attentions.gap(pass.end());
  double largest_weight = 0;
  std::int64_t sampled_rows = 0;
  for (Position at = tail.from; at < std::min(tail.to, end); ++at) {
    const DeviceView::SignatureFacts& facts = facts_at(at);
    if (facts.landmark == Landmark::embedding) break;
    if (facts.landmark == Landmark::sampling) {
      batch.is_sampled = true;
      sampled_rows = std::max(sampled_rows, facts.rows);
    } else if (facts.rows > 0 && facts.weight > largest_weight && !batch.is_sampled &&
               !in_layers.contains(facts.symbol)) {
      largest_weight = facts.weight;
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

Kind BatchReader::kind_of(const Batch& batch, bool is_replayed) const {
  constexpr std::int64_t short_prompt = 16;
  constexpr std::int64_t long_prompt = 256;
  constexpr std::int64_t several = 4;
  const auto [tokens, requests, is_sampled, has_two_attentions] = batch;
  if (tokens == 0 || requests == 0 || requests > tokens) return Kind::unknown;
  // A graph is made for a few sizes, and a batch is padded to the next. Without a sampler, a row of logits
  // for each token may be a text that is being scored.
  const auto padded = static_cast<std::int64_t>(std::bit_ceil(static_cast<std::uint64_t>(requests)));
  if (tokens == requests || (is_replayed && tokens <= std::max(padded, requests + several)))
    return is_sampled || tokens == 1 || is_replayed ? Kind::decode : Kind::unknown;
  if (requests == 1) return Kind::prefill;
  if (has_two_attentions) return Kind::mixed;

  if (running_ >= several && requests > running_ &&
      requests <= running_ + std::max(several, running_ / several))
    return Kind::mixed;
  if (tokens < short_prompt * requests) return Kind::unknown;
  if (requests < running_ - running_ / several) return Kind::prefill;  // those that were running sat it out
  // About as many as were running may be those, less one that ended, and one new. Decodes, of one token each,
  // would leave an uneven number of tokens, and make the mean short.
  const bool may_hold_running = requests <= 2 * running_;
  const bool is_even = tokens % (short_prompt * requests) == 0;
  return !may_hold_running && (is_even || tokens >= long_prompt * requests) ? Kind::prefill : Kind::unknown;
}

void BatchReader::describe(TaskRange tasks, Iteration& iteration) {
  if (!outline_.passes) return;
  const Stretch within = outline_.stretch_of(tasks);
  Batch batch;
  std::int64_t passes = 0;
  outline_.for_each_run(within, [&](Run run) {
    if (outline_.passes->lengths.is_pass(run.count) && passes++ == 0) batch = batch_of(run, within.to);
  });
  if (batch.tokens > 0) iteration.tokens = batch.tokens;
  if (iteration.kind == Kind::unknown && passes == 1 && !outline_.sequence.has(of_training))
    iteration.kind = kind_of(batch, iteration.is_replayed);
  if (iteration.kind == Kind::decode || iteration.kind == Kind::mixed) running_ = batch.requests;
  if (iteration.kind == Kind::prefill) running_ += batch.requests;
}

}  // namespace ada::structure
