#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "stages/capture/gc_pauses.hpp"
#include "stages/timeline/profile_facts.hpp"

namespace ada::capture {

// The values of ProfileFacts::profiler.
namespace profilers {

inline constexpr std::string_view torch_npu = "torch_npu";
inline constexpr std::string_view mindspore = "MindSpore";
inline constexpr std::string_view msprof = "msprof";  // by itself, around any program

}  // namespace profilers

// What the files around a capture's table and timeline say about it. It can do without any of them.
struct CaptureInfo : ProfileFacts {
  std::filesystem::path folder;              // the capture's top
  std::vector<std::filesystem::path> files;  // that are read beside its tables and timeline

  std::filesystem::path gc_record;  // empty if there is none
  gc::Clock clock;
  std::vector<std::string> warnings;
};

}  // namespace ada::capture
