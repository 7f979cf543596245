#pragma once

#include <filesystem>
#include <map>
#include <string>
#include <vector>

#include "core/time/time.hpp"
#include "stages/timeline/records/profile_facts.hpp"

namespace ada::capture {

// The values of ProfileFacts::profiler.
namespace profilers {

inline constexpr std::string_view torch_npu = "torch_npu";
inline constexpr std::string_view mindspore = "MindSpore";
inline constexpr std::string_view msprof = "msprof";  // by itself, around any program

}  // namespace profilers

// A cube core's rates. The Ascend 950 does 512 operations in FP32, and the 910B does 4,096 in HF32.
inline constexpr MatrixCores cube_rates{
    .rate_in_16_bits = 8192, .usual_rate_in_32_bits = 2048, .other_rates_in_32_bits = {512, 4096}};

// From a GC record's values to the epoch time of the kernel table.
struct GcClock {
  enum class Alignment : std::uint8_t {
    none,   // only durations are known
    rough,  // may be seconds off
    exact
  };

  bool counts_ticks = false;  // or else raw monotonic nanoseconds
  double megahertz = 100;
  std::int64_t first_tick = 0;
  Nanos first_tick_time = 0;  // monotonic
  Nanos offset = 0;           // from monotonic to epoch time
  Alignment alignment = Alignment::none;
};

// What the files around a capture's table and timeline say about it. It can do without any of them.
struct CaptureInfo : ProfileFacts {
  CaptureInfo() { cores = cube_rates; }

  std::filesystem::path folder;              // the capture's top
  std::vector<std::filesystem::path> files;  // that are read beside its tables and timeline

  std::map<std::string, std::string> setup;  // as in DeviceWork

  std::filesystem::path gc_record;  // empty if there is none
  GcClock clock;
  std::vector<std::string> warnings;
};

}  // namespace ada::capture
