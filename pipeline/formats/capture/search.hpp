#pragma once

#include <filesystem>
#include <string>
#include <vector>

namespace ada::capture {

struct FoundTable {
  std::vector<std::filesystem::path> files;  // more than one if it is sliced
  std::filesystem::path home;                // the folder that gets the subfolder for reports
  std::vector<std::string> warnings;
};

// The kernel tables that a file is, or that a folder holds.
std::vector<FoundTable> find_tables(const std::filesystem::path& path);

}  // namespace ada::capture
