#pragma once

#include <cstdint>

#include "stages/breakdown/breakdown.hpp"
#include "stages/breakdown/kernel_runs.hpp"

namespace ada::booking {

// What the stretches of one device add up to.
struct DeviceSums {
  explicit DeviceSums(const Budget& budget)
      : waits(budget, Budget::Cache::results), pieces(budget, Budget::Cache::results) {}

  Window window{0, 0};
  Nanos longest_task = 0;
  Sums sums;
  KernelRuns runs;
  SpillArray<Wait> waits;        // that may be stalls
  SpillArray<WaitPiece> pieces;  // of those, in order
};

// Books the stretches on all threads. The device's iterations get their times.
DeviceSums book_device(const TaskSource& source, const RunFinder& runs, const Extent& extent,
                       SpillArray<Iteration>& iterations, WaitSearch search, const Budget& budget);

}  // namespace ada::booking
