#pragma once

#include <functional>
#include <string_view>

#include "stages/diff/gate.hpp"

namespace ada {

// What `diff --json` prints; docs/reference/diff.md describes the keys. It is one line, written in pieces,
// because there may be millions of changes.
void write_diff_json(const Diff& diff, const std::function<void(std::string_view)>& write);

}  // namespace ada
