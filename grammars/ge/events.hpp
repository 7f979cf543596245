#pragma once

#include <span>
#include <string_view>

#include "core/model/catalog.hpp"

// What GE's event names mean.
namespace ada::ge {

struct PhaseRule {
  Phase phase;
  std::string_view patterns;  // separated by spaces; * stands for any text
};

// The first rule that matches decides. docs/phases.md shows this table, and a test compares the two.
std::span<const PhaseRule> phase_rules();

// `event` has its brackets.
EventTraits traits_of(std::string_view event);

}  // namespace ada::ge
