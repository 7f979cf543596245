#pragma once

#include <cstdint>
#include <vector>

#include "stages/reduce/sketch.hpp"

namespace ada {

// Counts of durations in up to `most_bins` bins that divide log(duration + 1 ns) evenly from `min` to `max`.
std::vector<std::int64_t> log_histogram(const Sketch& durations, Nanos min, Nanos max,
                                        std::int64_t most_bins);

}  // namespace ada
