#pragma once

#include <array>
#include <span>
#include <string_view>

#include "core/model/catalog.hpp"

// What GE's event names mean.
namespace ada::ge {

// The part that an event plays in an execution.
enum class EventRole : std::uint8_t {
  none,
  execute,
  sync,
  aicore_launch,
  atomic_launch,
  aicpu_launch,
  other_launch
};

struct PhaseRule {
  Phase phase;
  std::string_view patterns;  // separated by spaces; * stands for any text
};

// The first rule that matches decides. docs/reference/phases.md shows this table, and a test compares the
// two.
std::span<const PhaseRule> phase_rules();

// Each of these stands for a whole call of an op, in one executor or another.
inline constexpr std::array<std::string_view, 4> whole_events{"[AclCompileAndExecute]", "[OpExecute]",
                                                              "[Execute]", "[AclCompileAndExecuteV2]"};

// `event` has its brackets.
EventTraits traits_of(std::string_view event);
EventRole role_of(std::string_view event);

}  // namespace ada::ge
