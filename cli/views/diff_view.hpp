#pragma once

#include <string>

#include "stages/diff/gate.hpp"

namespace ada::cli {

// The verdict, then the `top` largest changes of each kind.
std::string diff_text(const Diff& diff, std::size_t top);

}  // namespace ada::cli
