#pragma once

#include <cstdint>
#include <optional>

namespace ada {

// What the files beside a capture's tables say about its job.
struct JobFacts {
  std::optional<std::int64_t> world_size;
};

}  // namespace ada
