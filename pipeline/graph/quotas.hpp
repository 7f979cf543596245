#pragma once

#include <cstddef>
#include <filesystem>
#include <optional>

namespace ada {

// The cores' worth of time that this process's control groups allow (v1 or v2), rounded up. Nothing if they
// set no limit. `root` holds proc/ and sys/.
std::optional<std::size_t> cpu_quota(const std::filesystem::path& root = "/");

// The bytes that they allow, likewise.
std::optional<std::size_t> memory_quota(const std::filesystem::path& root = "/");

// The least of that, of the machine's memory, and of the limit on this process's address space.
std::size_t available_memory();

}  // namespace ada
