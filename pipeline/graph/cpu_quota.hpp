#pragma once

#include <cstddef>
#include <filesystem>
#include <optional>

namespace ada {

// The cores' worth of time that this process's control groups allow (v1 or v2), rounded up. Nothing if they
// set no limit. `root` holds proc/ and sys/.
std::optional<std::size_t> cpu_quota(const std::filesystem::path& root = "/");

}  // namespace ada
