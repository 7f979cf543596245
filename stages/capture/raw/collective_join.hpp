#pragma once

#include "core/io/spill_array.hpp"
#include "stages/capture/raw/delivery.hpp"
#include "stages/capture/raw/traffic.hpp"

namespace ada::capture::raw {

// Delivers each run of a collective, which lasts as long as its parts on the main stream, and those parts.
void join_collectives(Sorted<PartRun> parts, const SpillArray<CalledCollective>& collectives,
                      const Background& background, Delivery& delivery, TrafficSums& traffic);

}  // namespace ada::capture::raw
