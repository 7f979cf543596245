#include "stages/structure/order/pass_checks.hpp"

#include <boost/unordered/unordered_flat_map.hpp>
#include <boost/unordered/unordered_flat_set.hpp>

#include <algorithm>
#include <array>
#include <map>

namespace ada::structure {
namespace {

// A layer has at least these: into and out of its attention, and into and out of its MLP.
constexpr std::int64_t matmuls_of_a_layer = 4;

// The first layers of an MoE are often dense, so these kernels may be rare and still belong to a layer.
bool may_be_of_an_mlp(const Kernel& kernel) { return kernel.multiplies() || kernel.is(mlp_roles); }

// Where one symbol occurs in a pass.
struct SymbolCounts {
  std::int64_t gaps = 0;
  std::int64_t last_gap = -1;
  std::int64_t in_last_gap = 0;
  std::int64_t most_in_a_gap = 0;
  std::int64_t between_attentions = 0;
  std::int64_t matmuls_before_last = 0;
  bool repeats_quickly = false;  // with fewer matmuls in between than a layer has
  KernelRoles role = 0;

  void add(const Kernel& kernel, std::int64_t gap) {
    gaps += gap == last_gap ? 0 : 1;
    in_last_gap = gap == last_gap ? in_last_gap + 1 : 1;
    most_in_a_gap = std::max(most_in_a_gap, in_last_gap);
    last_gap = gap;
    role = set_of(kernel.role);
  }
};

}  // namespace

bool PassChecks::has_non_layer_kernels(AttentionRun run, KernelRange edge) const {
  constexpr int enough_unnamed = 2;
  constexpr KernelRoles edge_roles = lookup_roles | pass_end_roles | set_of(KernelRole::send_receive);
  boost::unordered_flat_set<std::uint32_t> seen;
  const Position last = attentions_[run.end() - 1].at;
  for (Position at = attentions_[run.first].at; at <= last; ++at) seen.insert(sequence_[at].symbol);
  int unnamed = 0;
  for (Position at = edge.from; at < edge.to; ++at) {
    const Kernel kernel = sequence_[at];
    if (may_be_of_an_mlp(kernel) || !seen.insert(kernel.symbol).second) continue;
    if (kernel.is(edge_roles)) return true;
    ++unnamed;
  }
  // A shorter run may not have shown every kind of layer yet.
  return unnamed >= enough_unnamed && run.count >= longest_layer_cycle;
}

bool PassChecks::starts_a_pass(AttentionRun run) const {
  return has_non_layer_kernels(run, attentions_.gap(0));
}

bool PassChecks::ends_a_pass(AttentionRun run) const {
  const KernelRange tail = attentions_.gap(attentions_.size());
  if (has_non_layer_kernels(run, tail)) return true;
  // A model without an LM head ends in a norm, as if another layer began. But it ends exactly where the pass
  // before did, just before the embedding.
  const KernelRange boundary = attentions_.gap(run.first);
  return run.first > 0 && tail.size() < boundary.size() &&
         sequence_.common_start(tail, boundary) == tail.size() &&
         sequence_[boundary.from + tail.size()].is(lookup_roles) &&
         sequence_.count_in({boundary.from + tail.size(), boundary.to}, is_any(pass_end_roles)) == 0;
}

// A router may use an argmax or a lookup too, but then most layers do.
bool PassChecks::has_in_few_gaps(AttentionRun run, KernelRoles roles) const {
  std::int64_t gaps = 0;
  for (std::int64_t index = run.first + 1; index < run.end(); ++index)
    gaps += attentions_[index].follows(roles) ? 1 : 0;
  return gaps > 0 && 2 * gaps <= run.count;
}

bool PassChecks::has_rare_kernels(AttentionRun run) const {
  constexpr int enough_rare_kernels = 3;
  // A model's first layers often differ from the rest, and set up what the rest reuse.
  constexpr std::int64_t special_first_layers = 4;
  boost::unordered_flat_map<std::uint32_t, SymbolCounts> symbols;
  for (std::int64_t index = run.first + 1; index < run.end(); ++index) {
    const KernelRange gap = attentions_.gap(index);
    for (Position at = gap.from; at < gap.to; ++at) {
      if (const Kernel kernel = sequence_[at]; !may_be_of_an_mlp(kernel))
        symbols[kernel.symbol].add(kernel, index - run.first);
    }
  }
  std::map<std::int64_t, int> rare_by_gap;
  for (const auto& [symbol, counts] : symbols) {
    if (counts.gaps * longest_layer_cycle > run.count || counts.last_gap <= special_first_layers) continue;
    if ((counts.role & lookup_roles) != 0 || ++rare_by_gap[counts.last_gap] >= enough_rare_kernels)
      return true;
  }
  return false;
}

bool PassChecks::misses_a_pass(const Passes& passes) const {
  constexpr double most_outside = 0.25;  // of a pass's matmuls: its head, and a small encoder
  const double spare_layers = std::max(1.0, most_outside * static_cast<double>(passes.length));
  double of_a_layer = 1;
  double fullest_run = 0;  // the most matmuls that any run has for each of its layers and the spare ones
  for (const AttentionRun run : passes.runs.all()) {
    std::int64_t matmuls = 0;
    for (std::int64_t index = run.first + 1; index < run.end(); ++index)
      matmuls += attentions_[index].all_matmuls;
    if (run.count == passes.length) of_a_layer = std::max(of_a_layer, fraction(matmuls, run.count - 1));
    matmuls += run.end() < attentions_.size() ? attentions_[run.end()].all_matmuls
                                              : sequence_.count_in(attentions_.gap(run.end()), is_matmul);
    fullest_run =
        std::max(fullest_run, static_cast<double>(matmuls) / (static_cast<double>(run.count) + spare_layers));
  }
  return std::max(fullest_run, attentions_[0].all_matmuls / (1 + spare_layers)) > of_a_layer;
}

// A kernel that never repeats within a layer's worth of matmuls runs once a layer. If it runs several times
// between two attentions, then there are layers whose attention we did not recognise.
bool PassChecks::has_layers_without_attention(AttentionRun run) const {
  constexpr int enough_kernels = 2;
  boost::unordered_flat_map<std::uint32_t, SymbolCounts> symbols;
  std::int64_t matmuls = 0;
  for (std::int64_t index = run.first; index <= run.end(); ++index) {
    KernelRange gap = attentions_.gap(index);
    if (index == run.first) gap = sequence_.after_last(gap, is_any(pass_end_roles));
    if (index == run.end()) gap.to = sequence_.first_in(gap, is_any(pass_end_roles));
    for (Position at = gap.from; at < gap.to; ++at) {
      const Kernel kernel = sequence_[at];
      matmuls += kernel.multiplies() ? 1 : 0;
      SymbolCounts& counts = symbols[kernel.symbol];
      counts.repeats_quickly |= counts.gaps > 0 && matmuls - counts.matmuls_before_last < matmuls_of_a_layer;
      counts.matmuls_before_last = matmuls;
      counts.between_attentions += index > run.first && index < run.end() ? 1 : 0;
      counts.add(kernel, index);
    }
  }
  int repeated = 0;
  for (const auto& [symbol, counts] : symbols) {
    if (counts.repeats_quickly || counts.between_attentions == 0 || counts.most_in_a_gap < 2) continue;
    if ((counts.role & mlp_roles) != 0) return true;
    // A large layer has room for a norm or a residual sum in each of its halves.
    const bool is_in_both_halves =
        counts.most_in_a_gap == 2 && 2 * counts.between_attentions > 3 * (run.count - 1);
    repeated += is_in_both_halves ? 0 : 1;
  }
  return repeated >= enough_kernels;
}

// With cross-attention, every second gap lacks an MLP. With two halves of a batch side by side, the
// attentions take turns on two streams.
bool PassChecks::has_attentions_without_layer(AttentionRun run) const {
  std::int64_t changes_of_stream = 0;
  std::array<std::int64_t, 2> without_mlp{};  // at even gaps, and at odd ones
  for (std::int64_t index = run.first + 1; index + 1 < run.end(); ++index) {
    const Attention here = attentions_[index];
    const Attention before = attentions_[index - 1];
    const Attention next = attentions_[index + 1];
    changes_of_stream += here.stream != next.stream && before.stream == next.stream ? 1 : 0;
    if (!here.follows(mlp_roles) && !next.follows(set_of(KernelRole::routing)) && here.matmuls < next.matmuls)
      ++without_mlp[static_cast<std::size_t>(index % 2)];
  }
  const std::int64_t pairs = (run.count - 1) / 2;
  return (run.count > 3 && std::ranges::max(without_mlp) >= pairs) || 2 * changes_of_stream >= run.count;
}

// An image decoder has one attention, of a type of its own. In a run this long, each kind of layer has had
// two turns.
bool PassChecks::ends_in_another_model(AttentionRun run) const {
  const Position last = attentions_[run.end() - 1].at;
  const auto is_same = [symbol = sequence_[last].symbol](const Kernel& kernel) {
    return kernel.symbol == symbol;
  };
  return run.count >= 2 * longest_layer_cycle &&
         sequence_.count_in({attentions_[run.first].at, last}, is_same) == 0;
}

// A kernel that only sounds like an attention must have a layer's matmuls on each side, and the layers that
// it makes must repeat.
bool PassChecks::confirms_unknown_attentions(AttentionRun run) const {
  const auto is_unknown = [&](std::int64_t index) {
    return index < run.end() && sequence_[attentions_[index].at].role == KernelRole::maybe_attention;
  };
  bool has_unknown = false;
  bool repeats = false;
  for (std::int64_t index = run.first + 1; index <= run.end(); ++index) {
    const KernelRange gap = attentions_.gap(index);
    if (is_unknown(index - 1) || is_unknown(index)) {
      has_unknown = true;
      const std::int64_t of_next_layer = index == attentions_.size() ? 1 : 0;  // which the capture lacks
      if (sequence_.count_in(gap, is_matmul) + of_next_layer < matmuls_of_a_layer) return false;
    }
    for (std::int64_t other = index + 1; !repeats && other < std::min(run.end(), index + longest_layer_cycle);
         ++other) {
      const KernelRange later = attentions_.gap(other);
      repeats = later.size() == gap.size() && sequence_.common_start(gap, later) == gap.size();
    }
  }
  return !has_unknown || repeats;
}

bool PassChecks::has_one_attention_a_layer(AttentionRun run) const {
  return !has_layers_without_attention(run) && !ends_in_another_model(run) &&
         !has_attentions_without_layer(run) && confirms_unknown_attentions(run);
}

}  // namespace ada::structure
