#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "pipeline/sources/compressed_names.hpp"

// What can be learnt of a path without reading it as an input. Nothing here throws.
namespace ada {

// Whether `path` is `folder` or lies below it, by their names alone.
bool is_within(const std::filesystem::path& path, const std::filesystem::path& folder);

// The first few kilobytes of a regular file, decompressed. Empty for all else: a look into a pipe would take
// from it, and a fault is reported on reading.
std::string beginning_of(const std::filesystem::path& file);

// Sorted, and read whole, so that a search needs one descriptor at any depth.
std::vector<std::filesystem::directory_entry> entries_of(const std::filesystem::path& folder,
                                                         std::error_code& failure);

}  // namespace ada
