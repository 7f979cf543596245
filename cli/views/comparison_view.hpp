#pragma once

#include <string>

#include "stages/diff/gate.hpp"

namespace ada::cli {

// The change in busy time, then the `top` largest changes with their causes.
std::string comparison_text(const Comparison& comparison, std::size_t top);

// The verdict, then the `top` largest changes of each kind.
std::string diff_text(const Diff& diff, std::size_t top);

}  // namespace ada::cli
