#pragma once

#include <algorithm>
#include <cstdint>
#include <vector>

#include "core/time/time.hpp"

namespace ada {

// The time in the middle; of two, the longer. `times` has size() and operator[], and no negative time. It may
// be a list that has spilled, so the range is narrowed in a few passes instead of sorting a copy.
template <class Times>
Nanos median_of(const Times& times) {
  constexpr std::uint64_t most_buckets = 4096;
  if (times.size() == 0) return 0;
  Nanos low = forever;
  Nanos high = 0;
  for (std::uint64_t i = 0; i < times.size(); ++i) {
    low = std::min<Nanos>(low, times[i]);
    high = std::max<Nanos>(high, times[i]);
  }
  std::uint64_t shorter = times.size() / 2;  // of the times from `low` on
  std::vector<std::uint64_t> counts;
  while (low < high) {
    counts.assign(std::min<std::uint64_t>(2 * times.size(), most_buckets), 0);
    const Nanos width = ((high - low) / std::ssize(counts)) + 1;
    for (std::uint64_t i = 0; i < times.size(); ++i) {
      if (const Nanos time = times[i]; low <= time && time <= high)
        ++counts[static_cast<std::size_t>((time - low) / width)];
    }
    for (std::size_t bucket = 0; shorter >= counts[bucket]; low += width) shorter -= counts[bucket++];
    high = std::min(high, saturating_add(low, width - 1));
  }
  return low;
}

}  // namespace ada
