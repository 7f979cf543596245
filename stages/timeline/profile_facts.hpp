#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

namespace ada {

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
  PauseClock pause_clock = PauseClock::no_record;

  // Of the card; 0 if not known.
  int cube_cores = 0;
  double cube_megahertz = 0;
};

}  // namespace ada
