#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "stages/capture/gc_pauses.hpp"

namespace ada::capture {

// What the files around a kernel table say about it. A table can do without any of them.
struct Surroundings {
  std::filesystem::path folder;              // the capture's top
  std::vector<std::filesystem::path> files;  // that are read beside its tables and timeline
  std::optional<int> rank;
  int device = 0;           // for rows that name none
  std::string level;        // profiler_level, if known
  bool ran_before = false;  // the schedule let steps pass before profiling began

  std::filesystem::path gc_record;  // empty if there is none
  gc::Clock clock;
  std::vector<std::string> warnings;
};

}  // namespace ada::capture
