#include "stages/structure/order/attentions.hpp"

#include <algorithm>

namespace ada::structure {
namespace {

// Masks, casts and dropout may lie between the three. A router's or a sampler's softmax is followed by a
// choice.
bool is_spelt_out_attention(const Sequence& sequence, Position softmax) {
  constexpr std::int64_t reach = 10;
  const auto does_more = [](const Kernel& kernel) {
    return kernel.is(lookups) || (kernel.family != Family::elementwise && kernel.family != Family::move &&
                                  kernel.family != Family::other);
  };
  const Stretch before{std::max<Position>(0, softmax - reach), softmax};
  const Stretch after{softmax + 1, std::min(sequence.size(), softmax + 1 + reach)};
  const Position scores = sequence.last_in(before, does_more);
  const Position values = sequence.first_in(after, does_more);
  return scores < before.to && values < after.to && sequence[scores].family == Family::matmul &&
         sequence[values].family == Family::matmul;
}

// What has run since the last kernel of an attention.
class SinceAttention {
 public:
  void add(const Kernel& kernel) {
    facts.landmarks |= set_of(kernel.landmark);
    facts.routes |= kernel.family == Family::routing;
    if (kernel.family == Family::norm) {
      has_norm_ = true;
      mlp_ = Mlp::normed;
    } else if (kernel.multiplies()) {
      facts.matmuls = std::min(facts.matmuls + 1, most_counted);
      if (mlp_ == Mlp::normed) mlp_ = Mlp::projected;
    } else if (mlp_ == Mlp::projected &&
               (kernel.landmark == Landmark::activation || kernel.family == Family::routing)) {
      facts.mlps = std::min(facts.mlps + 1, most_counted);
      mlp_ = Mlp::outside;
    }
  }

  // The kernels of one attention have at most one matmul between them, which expands a latent cache.
  [[nodiscard]] bool is_a_layer() const { return has_norm_ || facts.matmuls > 1; }

  Attention facts{};

 private:
  static constexpr std::int32_t most_counted = 1 << 30;
  enum class Mlp : std::uint8_t { outside, normed, projected };

  Mlp mlp_ = Mlp::outside;
  bool has_norm_ = false;
};

}  // namespace

Attentions::Attentions(const Sequence& sequence, Stretch within, Of direction)
    : LongList(sequence.budget), within_(within) {
  const bool is_fused = sequence.has(set_of(Landmark::attention));
  const auto is_attention = [&](const Kernel& kernel, Position at) {
    if (direction == Of::backward)
      return kernel.family == Family::attention && kernel.landmark == Landmark::backward;
    if (is_fused) return kernel.landmark == Landmark::attention;
    return kernel.landmark == Landmark::softmax && is_spelt_out_attention(sequence, at);
  };

  SinceAttention since;
  std::uint32_t symbol = 0;
  for (Position at = within.from; at < within.to; ++at) {
    const Kernel kernel = sequence[at];
    if (!is_attention(kernel, at)) {
      since.add(kernel);
      continue;
    }
    if (empty() || since.is_a_layer()) {
      since.facts.at = at;
      since.facts.stream = kernel.stream;
      push_back(since.facts);
    } else if (kernel.symbol != symbol) {
      Attention last = back();
      last.has_two_types = true;
      set(size() - 1, last);
    }
    symbol = kernel.symbol;
    since = {};
  }
}

}  // namespace ada::structure
