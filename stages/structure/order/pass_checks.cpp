#include "stages/structure/order/pass_checks.hpp"

#include <boost/unordered/unordered_flat_map.hpp>
#include <boost/unordered/unordered_flat_set.hpp>

#include <algorithm>
#include <array>
#include <map>

namespace ada::structure {
namespace {

// The first layers of an MoE are often dense, so these tell nothing of where a pass starts.
bool may_be_of_an_mlp(const Kernel& kernel) {
  return kernel.multiplies() || kernel.landmark == Landmark::activation;
}

// Whether `edge` has a landmark, or two other kernels, that the run's layers do not have.
bool has_strangers(const Sequence& sequence, const Attentions& attentions, Run run, Stretch edge,
                   Landmarks telling) {
  boost::unordered_flat_set<std::uint32_t> known;
  const Position last = attentions[run.end() - 1].at;
  for (Position at = attentions[run.first].at; at <= last; ++at) known.insert(sequence[at].symbol);
  int strangers = 0;
  for (Position at = edge.from; at < edge.to; ++at) {
    const Kernel kernel = sequence[at];
    if (may_be_of_an_mlp(kernel) || !known.insert(kernel.symbol).second) continue;
    strangers += kernel.is(telling) ? 2 : 1;
  }
  // A shorter run may not have shown every kind of layer yet.
  const bool knows_layers = run.count >= RunLengths::many_layers;
  return strangers >= 2 && (knows_layers || sequence.first_in(edge, is_any(telling)) < edge.to);
}

}  // namespace

bool starts_a_pass(const Sequence& sequence, const Attentions& attentions, Run run) {
  return has_strangers(sequence, attentions, run, attentions.gap(0),
                       lookups | closings | set_of(Landmark::handover));
}

bool ends_a_pass(const Sequence& sequence, const Attentions& attentions, Run run) {
  const Stretch tail = attentions.gap(attentions.size());
  if (has_strangers(sequence, attentions, run, tail, lookups | closings | set_of(Landmark::handover)))
    return true;
  // A model without a head ends in a norm, as if another layer began. It ends just where the pass before did.
  const Stretch seam = attentions.gap(run.first);
  return run.first > 0 && tail.size() < seam.size() && sequence.common_start(tail, seam) == tail.size() &&
         sequence[seam.from + tail.size()].is(lookups) &&
         sequence.count_in({seam.from + tail.size(), seam.to}, is_any(closings)) == 0;
}

bool hides_a_seam(const Sequence& sequence, const Attentions& attentions, Run run) {
  struct Seen {
    std::int64_t gaps = 0;
    std::int64_t last_gap = -1;
    bool is_lookup = false;
  };
  boost::unordered_flat_map<std::uint32_t, Seen> symbols;
  for (std::int64_t index = run.first + 1; index < run.end(); ++index) {
    const Stretch gap = attentions.gap(index);
    for (Position at = gap.from; at < gap.to; ++at) {
      const Kernel kernel = sequence[at];
      if (may_be_of_an_mlp(kernel)) continue;
      Seen& seen = symbols[kernel.symbol];
      seen = {seen.gaps + (seen.last_gap == index ? 0 : 1), index, kernel.is(lookups)};
    }
  }
  constexpr int telling = 3;
  std::map<std::int64_t, int> rare_by_gap;
  for (const auto& [symbol, seen] : symbols) {
    if (seen.gaps * RunLengths::many_layers <= run.count)
      rare_by_gap[seen.last_gap] += seen.is_lookup ? telling : 1;
  }
  return std::ranges::any_of(rare_by_gap, [](const auto& gap) { return gap.second >= telling; });
}

bool has_foreign_edge(const Sequence& sequence, const Attentions& attentions, Run run) {
  const auto is_alone = [&](std::int64_t edge) {
    const std::uint32_t symbol = sequence[attentions[edge].at].symbol;
    for (std::int64_t index = run.first; index < run.end(); ++index) {
      if (index != edge && sequence[attentions[index].at].symbol == symbol) return false;
    }
    return true;
  };
  // In a run this long, each kind of layer has had two turns.
  return run.count >= 2 * RunLengths::many_layers && (is_alone(run.first) || is_alone(run.end() - 1));
}

bool lies_mostly_outside(const Sequence& sequence, const Attentions& attentions, const LongList<Run>& runs) {
  constexpr double telling_ratio = 4;
  std::int64_t within = 0;
  std::int64_t outside = sequence.count_in(attentions.gap(attentions.size()), is_matmul);
  for (std::int64_t i = 0; i < runs.size(); ++i) {
    const Run run = runs[i];
    for (std::int64_t index = run.first; index < run.end(); ++index)
      (index == run.first ? outside : within) += attentions[index].matmuls;
  }
  const double of_a_layer = std::max(1.0, fraction(within, attentions.size() - runs.size()));
  return fraction(within + outside, attentions.size()) > telling_ratio * of_a_layer;
}

bool has_one_attention_a_layer(const Attentions& attentions, Run run) {
  std::int64_t several_mlps = 0;
  std::int64_t changes_of_stream = 0;
  std::array<std::int64_t, 2> without_mlp{};  // at even gaps, and at odd ones
  for (std::int64_t index = run.first + 1; index < run.end(); ++index) {
    const Attention here = attentions[index];
    several_mlps += here.mlps > 1 ? 1 : 0;
    if (index + 1 == run.end()) break;
    const Attention next = attentions[index + 1];
    changes_of_stream += here.stream != next.stream && attentions[index - 1].stream == next.stream ? 1 : 0;
    const bool has_mlp = here.routes || (here.landmarks & set_of(Landmark::activation)) != 0;
    if (!has_mlp && !next.routes && here.matmuls < next.matmuls)
      ++without_mlp[static_cast<std::size_t>(index % 2)];
  }
  const bool has_cross_attention = run.count >= 4 && std::ranges::max(without_mlp) >= (run.count - 1) / 2;
  return !has_cross_attention && 2 * several_mlps < run.count && 2 * changes_of_stream < run.count;
}

}  // namespace ada::structure
