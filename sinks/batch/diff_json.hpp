#pragma once

#include <functional>
#include <string>
#include <string_view>

#include "stages/diff/gate.hpp"

// The results of `diff`. docs/reference/diff.md describes the keys.
namespace ada {

// One line, in pieces: there may be millions of changes.
void write_diff_json(const Diff& diff, const std::function<void(std::string_view)>& write);

std::string diff_report(std::string_view title, const Diff& diff);

}  // namespace ada
