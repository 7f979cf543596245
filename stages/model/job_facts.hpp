#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "core/time/time.hpp"

namespace ada {

// What the files beside a capture's tables say about its job.
struct JobFacts {
  // Ranks that communicate with each other.
  struct Group {
    std::string id;                     // the same on all its members
    std::string role;                   // such as "dp", if known
    std::vector<std::int64_t> members;  // their ranks in the job, if known
  };

  // What this rank moved to or from one member of a group.
  struct Traffic {
    std::string group;
    std::int64_t from = 0;  // both are places in the group
    std::int64_t to = 0;
    std::string transport;  // "HCCS", "RDMA"
    std::int64_t bytes = 0;
    Nanos time = 0;
  };

  std::optional<std::int64_t> world_size;
  std::optional<std::int64_t> pipeline_size;  // the number of stages, as the framework states it
  std::vector<Group> groups;
  std::vector<Traffic> traffic;
  bool ignores_filter = false;  // the capture has only totals, which the filter could not cut
};

}  // namespace ada
