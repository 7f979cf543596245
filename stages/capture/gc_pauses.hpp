#pragma once

#include <filesystem>
#include <functional>
#include <optional>

#include "core/model/problems.hpp"
#include "core/time/time.hpp"

namespace ada::gc {

enum class Alignment : std::uint8_t {
  none,   // only durations are known
  rough,  // may be seconds off
  exact
};

// From a GC record's values to the epoch time of the kernel table.
struct Clock {
  bool counts_ticks = false;  // or else raw monotonic nanoseconds
  double megahertz = 100;
  std::int64_t first_tick = 0;
  Nanos first_tick_time = 0;  // monotonic
  Nanos offset = 0;           // from monotonic to epoch time
  Alignment alignment = Alignment::none;

  // Nothing if it is out of range.
  [[nodiscard]] std::optional<Nanos> time_of(std::uint64_t value) const;
};

struct Pause {
  std::int64_t pid;
  Nanos start;
  Nanos end;
};

// Hands over the pauses that last at least `threshold`.
void read_pauses(const std::filesystem::path& record, const Clock& clock, Nanos threshold, Problems& problems,
                 const std::function<void(const Pause&)>& use);

}  // namespace ada::gc
