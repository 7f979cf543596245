#pragma once

#include <array>
#include <cstdint>
#include <string_view>

// What a kernel does, known from its type alone: an Ascend op type, the name that stands for one at Level0,
// or a GPU kernel's name without its template and function arguments.
namespace ada::structure {

enum class Family : std::uint8_t {
  matmul,  // convolutions too
  attention,
  norm,
  elementwise,
  reduce,
  move,      // casts, transposes, copies and gathers
  routing,   // an MoE's gating and permuting
  exchange,  // counts as computing, but waits for other ranks
  communication,
  sampling,
  other
};

inline constexpr auto family_names =
    std::to_array<std::string_view>({"matmul", "attention", "norm", "elementwise", "reduce", "move",
                                     "routing", "exchange", "communication", "sampling", "other"});

constexpr std::string_view name_of(Family family) { return family_names[static_cast<std::size_t>(family)]; }

// What a kernel's name suggests about its place in the model. The order of the kernels must confirm it.
enum class KernelRole : std::uint8_t {
  none,
  attention,        // the main kernel of a forward attention, from a library that we know
  maybe_attention,  // any other kernel with "attention" or "attn" in its name
  softmax,          // of an unfused attention, a router, a sampler or a loss
  activation,       // of a layer's MLP
  routing,          // of an MoE layer
  embedding,
  lookup,        // a gather, which may be an embedding
  send_receive,  // between two stages of a pipeline
  sampling,
  loss,
  backward,
  optimizer,
  update  // of many tensors at once, as by an optimizer that has no kernel of its own
};

struct KernelClass {
  Family family = Family::other;
  KernelRole role = KernelRole::none;
};

KernelClass class_of(std::string_view type);
inline Family family_of(std::string_view type) { return class_of(type).family; }

// The op type within the name that Level0 gives in its place: MatMulV2 for aclnnMm_MatMulCommon_MatMulV2, and
// TransData for trans_TransData_12. Any other type is returned as it is.
std::string_view plain_type(std::string_view type);

}  // namespace ada::structure
