#pragma once

#include <cstdint>
#include <functional>

#include "stages/breakdown/device_booking.hpp"

namespace ada::booking {

// Both are about one device.

// Says which waits the booking must list.
WaitSearch search_for_stalls(const SpillArray<Iteration>& iterations, const Budget& budget);

// Finds the stalls and the waits between requests among the listed waits, and hands them over in order. Their
// time moves to sums of its own, and is marked in the iterations.
void take_out_stalls(DeviceSums& device, SpillArray<Iteration>& iterations, WaitSearch search,
                     const Budget& budget, const std::function<void(const Wait&, LeftOut)>& take);

}  // namespace ada::booking
