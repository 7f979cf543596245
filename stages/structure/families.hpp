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

// What a kernel tells of the place in a pass at which it runs.
enum class Landmark : std::uint8_t {
  none,
  attention,   // of a forward pass, and not one that only prepares or sums up
  softmax,     // an attention that is spelt out has one, but so have a router, a sampler and a loss
  activation,  // of a layer's MLP
  embedding,
  lookup,    // may be an embedding
  handover,  // to or from another stage of a pipeline
  sampling,
  loss,
  backward,
  optimizer,
  update  // of many tensors at once, as an optimizer without a kernel of its own does
};

struct KernelClass {
  Family family = Family::other;
  Landmark landmark = Landmark::none;
};

// These search a table, so ask once for each type.
KernelClass class_of(std::string_view type);
inline Family family_of(std::string_view type) { return class_of(type).family; }

// The op type within the name that Level0 gives in its place: MatMulV2 for aclnnMm_MatMulCommon_MatMulV2, and
// TransData for trans_TransData_12. Any other type is returned as it is.
std::string_view plain_type(std::string_view type);

}  // namespace ada::structure
