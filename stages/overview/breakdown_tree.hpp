#pragma once

#include <cstddef>
#include <map>
#include <string_view>
#include <vector>

#include "stages/breakdown/breakdown.hpp"

namespace ada {

// A part of the time, a category within a part, or a name within a category.
struct BreakdownNode {
  std::size_t parent = 0;  // comes before it
  std::string_view label;
  std::string_view key;  // the name of its part or category; empty for a leaf
  Nanos time = 0;
  std::map<std::string_view, Nanos> claims;  // of `time`, by the key of the finding
};

// One column of the summary, with all the rows behind it. The root comes first, then each part with its
// categories, and then all leaves, the largest first. The texts point into `breakdown`.
std::vector<BreakdownNode> breakdown_tree(const TimeBreakdown& breakdown, std::size_t column);

}  // namespace ada
