#pragma once

#include <cstdint>
#include <functional>
#include <span>
#include <string>
#include <vector>

namespace ada {

struct Shard {
  std::int64_t index = 0;
  std::int64_t count = 1;

  bool operator==(const Shard&) const = default;
};

// Gives null for a variable that is not set.
using Environment = std::function<const char*(const char*)>;

// From "I/N", or for "auto" from the variables of Slurm or Open MPI. Throws a UsageError.
Shard shard_from(const std::string& text, const Environment& environment);

// The shard of each name. Names that differ only in their numbers are assigned in turn, so that no shard
// gets all the *.out and another all the *.err.
std::vector<std::int64_t> assign_shards(std::span<const std::string> names, std::int64_t shards);

}  // namespace ada
