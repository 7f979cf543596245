#include "pipeline/graph/quotas.hpp"

#include <sys/resource.h>
#include <unistd.h>

#include <algorithm>
#include <cstdint>
#include <fstream>
#include <string>

namespace ada {
namespace {

namespace fs = std::filesystem;

// Without a limit, v2 says "max" and v1 says -1.
std::optional<std::size_t> cores_of_group(const fs::path& group) {
  std::int64_t time = 0;
  std::int64_t period = 0;
  if (std::ifstream v2(group / "cpu.max"); v2) {
    v2 >> time >> period;
  } else {
    std::ifstream(group / "cpu.cfs_quota_us") >> time;
    std::ifstream(group / "cpu.cfs_period_us") >> period;
  }
  if (time <= 0 || period <= 0) return std::nullopt;
  return static_cast<std::size_t>(((time - 1) / period) + 1);
}

// Without a limit, v2 says "max" and v1 gives a huge number.
std::optional<std::size_t> bytes_of_group(const fs::path& group) {
  std::optional<std::size_t> least;
  for (const char* name : {"memory.max", "memory.high", "memory.limit_in_bytes"}) {
    std::size_t bytes = 0;
    if (std::ifstream file(group / name); file >> bytes) least = std::min(bytes, least.value_or(bytes));
  }
  return least;
}

std::optional<std::size_t> least_quota(const fs::path& root, const std::string& controller,
                                       std::optional<std::size_t> (*quota_of_group)(const fs::path&)) {
  std::optional<std::size_t> least;
  std::ifstream groups(root / "proc/self/cgroup");
  // Lines such as "4:cpu,cpuacct:/docker/1f3c" (v1) and "0::/slurm/job_7" (v2).
  for (std::string number, controllers, path; std::getline(groups, number, ':') &&
                                              std::getline(groups, controllers, ':') &&
                                              std::getline(groups, path);) {
    if (!controllers.empty() && (',' + controllers + ',').find(',' + controller + ',') == std::string::npos)
      continue;
    const fs::path mount = root / "sys/fs/cgroup" / (controllers.empty() ? "" : controller);
    // A parent's limit holds too. In a container, the top of the mount is the container's own group.
    for (fs::path group = fs::path(path).relative_path();; group = group.parent_path()) {
      if (const auto quota = quota_of_group(mount / group)) least = std::min(*quota, least.value_or(*quota));
      if (group.empty()) break;
    }
  }
  return least;
}

}  // namespace

std::optional<std::size_t> cpu_quota(const fs::path& root) {
  return least_quota(root, "cpu", cores_of_group);
}

std::optional<std::size_t> memory_quota(const fs::path& root) {
  return least_quota(root, "memory", bytes_of_group);
}

std::size_t available_memory() {
  const auto machine = static_cast<std::size_t>(::sysconf(_SC_PHYS_PAGES) * ::sysconf(_SC_PAGESIZE));
  rlimit address_space{};
  ::getrlimit(RLIMIT_AS, &address_space);
  return std::min<std::size_t>({machine, memory_quota().value_or(machine), address_space.rlim_cur});
}

}  // namespace ada
