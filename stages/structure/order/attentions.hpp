#pragma once

#include <cstdint>

#include "stages/structure/order/sequence.hpp"

namespace ada::structure {

// One layer's attention, which may be several kernels.
struct Attention {
  Position at;  // of its first kernel
  // These three are of the gap: the kernels since the attention before.
  KernelRoles roles;
  std::int32_t matmuls;
  std::int32_t all_matmuls;  // with those between the kernels of that attention
  std::uint16_t stream;
  bool has_two_types;  // of kernel: a mixed batch has one for its prompts and one for its decodes

  [[nodiscard]] bool follows(KernelRoles any) const { return (roles & any) != 0; }
};

// Attentions in a row, by their indices.
struct AttentionRun {
  std::int64_t first;
  std::int64_t count;

  [[nodiscard]] std::int64_t end() const { return first + count; }
};

class Attentions : public LongList<Attention> {
 public:
  // Finds the kernels that have one of the `roles`. A softmax counts only between two matmuls, and a backward
  // kernel only if it is an attention's.
  Attentions(const Sequence& sequence, KernelRange within, KernelRoles roles);

  // The kernels between attention `index` and the one before. Gap 0 starts where the range does, and gap
  // size() ends where it does.
  [[nodiscard]] KernelRange gap(std::int64_t index) const {
    return {index == 0 ? within_.from : (*this)[index - 1].at + 1,
            index == size() ? within_.to : (*this)[index].at};
  }

  // The index of the first that is at `position` or later.
  [[nodiscard]] std::int64_t index_at(Position position) const {
    return first_that([position](const Attention& attention) { return attention.at >= position; });
  }

 private:
  KernelRange within_;
};

}  // namespace ada::structure
