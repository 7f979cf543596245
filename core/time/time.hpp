#pragma once

#include <cstdint>
#include <limits>

namespace ada {

// Every time and duration. A double would move in steps of 250 ns at epoch size.
using Nanos = std::int64_t;

inline constexpr Nanos microsecond = 1'000;
inline constexpr Nanos millisecond = 1'000'000;
inline constexpr Nanos second = 1'000'000'000;
inline constexpr Nanos day = 86'400 * second;
inline constexpr Nanos forever = std::numeric_limits<Nanos>::max();

// For sums of non-negative times that no limit bounds, such as those over tracks or ranks.
constexpr Nanos saturating_add(Nanos a, Nanos b) { return a > forever - b ? forever : a + b; }

constexpr double to_micros(Nanos time) { return static_cast<double>(time) / 1000; }

constexpr double fraction(std::int64_t part, std::int64_t whole) {
  return whole == 0 ? 0 : static_cast<double>(part) / static_cast<double>(whole);
}

}  // namespace ada
