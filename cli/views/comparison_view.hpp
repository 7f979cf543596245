#pragma once

#include <string>

#include "stages/compare/op_changes.hpp"

namespace ada::cli {

// The change in busy time, then the `top` largest changes with their causes.
std::string comparison_text(const Comparison& comparison, std::size_t top);

}  // namespace ada::cli
