#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace ada {

// The rank of each path, from the number after "rank" or else a number that varies among them.
// Nothing if no one number tells their processes apart, as with node0/rank0 and node1/rank0.
std::optional<std::vector<std::int64_t>> ranks_in_paths(std::span<const std::string> paths);

// The last number after "rank" in one path.
std::optional<std::int64_t> rank_named_in(std::string_view path);

}  // namespace ada
