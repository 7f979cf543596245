#pragma once

#include <array>
#include <cstdint>
#include <string_view>

#include "core/time/time.hpp"

namespace ada {

// What a span's time goes to. The last two occur only outside GE logs.
enum class Phase : std::uint8_t {
  compile,
  shape,
  tiling,
  memory,
  launch,
  copy,
  wait,
  other,
  compute,
  communication
};

inline constexpr std::array<std::string_view, 10> phase_names{
    "compile", "shape", "tiling", "memory", "launch", "copy", "wait", "other", "compute", "communication"};

constexpr std::size_t index_of(Phase phase) { return static_cast<std::size_t>(phase); }
constexpr std::string_view name_of(Phase phase) { return phase_names[index_of(phase)]; }

// For a sentence: "launching took 40%".
constexpr std::string_view activity_of(Phase phase) {
  constexpr std::array<std::string_view, phase_names.size()> activities{
      "compiling", "shape inference",        "tiling",     "memory management", "launching",
      "copying",   "waiting for the device", "other work", "computing",         "communication"};
  return activities[index_of(phase)];
}

using PhaseTimes = std::array<Nanos, phase_names.size()>;

}  // namespace ada
