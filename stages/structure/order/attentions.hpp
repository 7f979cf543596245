#pragma once

#include <cstdint>

#include "stages/structure/order/sequence.hpp"

namespace ada::structure {

// One layer's attention, which may be several kernels, and what ran since the one before it.
struct Attention {
  Position at;  // of its first kernel
  Landmarks landmarks;
  std::int32_t matmuls;
  std::int32_t mlps;  // a norm, then a matmul, then an activation or a router
  std::uint16_t stream;
  bool routes;
  bool has_two_types;  // of kernel: a mixed batch has one for its prompts and one for its decodes
};

class Attentions : public LongList<Attention> {
 public:
  enum class Of : std::uint8_t { forward, backward };

  // A forward pass without any fused attention has them spelt out: a softmax between two matmuls.
  Attentions(const Sequence& sequence, Stretch within, Of direction);

  // The kernels between attention `index` and the one before. The ends of the stretch bound the first gap,
  // and the one with the index size().
  [[nodiscard]] Stretch gap(std::int64_t index) const {
    return {index == 0 ? within_.from : (*this)[index - 1].at + 1,
            index == size() ? within_.to : (*this)[index].at};
  }

  // The index of the first that is at `position` or later.
  [[nodiscard]] std::int64_t index_at(Position position) const {
    return first_that([position](const Attention& attention) { return attention.at >= position; });
  }

 private:
  Stretch within_;
};

}  // namespace ada::structure
