#include "stages/structure/order/attentions.hpp"

#include <algorithm>
#include <utility>

namespace ada::structure {
namespace {

// A softmax between two matmuls. A router's or a sampler's softmax is followed by a choice instead.
bool is_unfused_attention(const Sequence& sequence, Position softmax) {
  constexpr std::int64_t most_kernels_between = 10;  // masks, casts and dropout
  const auto does_more = [](const Kernel& kernel) {
    return kernel.is(lookup_roles) || (kernel.family != Family::elementwise &&
                                       kernel.family != Family::move && kernel.family != Family::other);
  };
  const KernelRange before{std::max<Position>(0, softmax - most_kernels_between), softmax};
  const KernelRange after{softmax + 1, std::min(sequence.size(), softmax + 1 + most_kernels_between)};
  const Position scores = sequence.last_in(before, does_more);
  const Position values = sequence.first_in(after, does_more);
  return scores < before.to && values < after.to && sequence[scores].family == Family::matmul &&
         sequence[values].family == Family::matmul;
}

}  // namespace

Attentions::Attentions(const Sequence& sequence, KernelRange within, KernelRoles roles)
    : LongList(sequence.budget), within_(within) {
  constexpr std::int32_t most_counted = 1 << 30;
  Attention next{};
  bool has_norm_or_mlp = false;
  std::int32_t all_matmuls = 0;
  std::uint32_t last_symbol = 0;
  for (Position at = within.from; at < within.to; ++at) {
    const Kernel kernel = sequence[at];
    if (!kernel.is(roles) || (kernel.role == KernelRole::softmax ? !is_unfused_attention(sequence, at)
                                                                 : kernel.family != Family::attention)) {
      next.roles |= set_of(kernel.role);
      has_norm_or_mlp |= kernel.family == Family::norm || kernel.is(mlp_roles);
      if (!kernel.multiplies()) continue;
      next.matmuls = std::min(next.matmuls + 1, most_counted);
      all_matmuls = std::min(all_matmuls + 1, most_counted);
      continue;
    }
    // The kernels of one attention have at most one matmul between them, which expands a latent cache.
    if (empty() || has_norm_or_mlp || next.matmuls > 1) {
      next.at = at;
      next.stream = kernel.stream;
      next.all_matmuls = std::exchange(all_matmuls, 0);
      push_back(next);
    } else if (kernel.symbol != last_symbol) {
      Attention last = back();
      last.has_two_types = true;
      set(size() - 1, last);
    }
    last_symbol = kernel.symbol;
    next = {};
    has_norm_or_mlp = false;
  }
}

}  // namespace ada::structure
