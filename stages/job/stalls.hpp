#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "core/time/time.hpp"

namespace ada {

// A stall in which a rank's own device was mostly idle. In any other stall, the rank waited for another.
struct OwnStall {
  // At most so many are kept for a rank, and for a job.
  static constexpr std::size_t most = 1000;

  std::optional<std::int64_t> iteration;
  std::int64_t order = 0;  // among all stalls that the rank has in that iteration
  Nanos start = 0;
  Nanos duration = 0;
  Nanos free = 0;
  std::string call;
  std::string next_kernel;
};

struct JobStall : OwnStall {
  std::int64_t rank = 0;   // that was idle for longest
  std::int64_t ranks = 1;  // how many were idle in it
};

// Ranks that stall together lose that time only once, so they share one item.
void add_stall(std::int64_t rank, const OwnStall& stall, bool has_steps, std::vector<JobStall>& stalls);

}  // namespace ada
