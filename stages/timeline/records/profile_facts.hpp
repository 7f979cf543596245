#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

namespace ada {

// The cores of a card that multiply matrices. Any figure is 0 if it is not known.
struct MatrixCores {
  int count = 0;
  double megahertz = 0;
  // The operations of one core in one cycle. In 32 bits they depend on the card and its mode.
  double rate_in_16_bits = 0;
  double usual_rate_in_32_bits = 0;
  std::array<double, 2> other_rates_in_32_bits{};  // the lower first
};

// What a profile says of itself. Its format fills in what the files beside it tell, and its importers the
// rest.
struct ProfileFacts {
  enum class PauseClock : std::uint8_t {
    no_record,  // of Python's GC pauses, apart from any in the timeline
    unaligned,  // only their durations are sure
    exact
  };

  std::optional<int> rank;
  int device = 0;             // for tasks that name none
  std::string level;          // of the profiler, if known
  std::string_view profiler;  // that recorded it, in its producer's own terms; empty if not known
  bool ran_before = false;    // the schedule let steps pass before profiling began
  bool names_device = false;  // the timeline has a process for a device, so its activity was on
  PauseClock pause_clock = PauseClock::no_record;
  MatrixCores cores;
};

}  // namespace ada
