#pragma once

#include <string>
#include <vector>

#include "stages/compare/join.hpp"

namespace ada {

struct DeviceWork;

// A rank's kernels by type and input shapes, without those that wait for other ranks. The shapes are empty if
// they are not known. Beyond a bounded number of shapes, the shortest kernels of a type share a row.
Amounts own_kernels_of(const DeviceWork& work);

// Why one rank computes longer than another. The five times add up to the difference.
struct KernelDifference {
  Nanos slower = 0;  // for the same work
  Nanos more_calls = 0;
  Nanos other_shapes = 0;
  Nanos more_data = 0;  // in kernels whose shapes do not show their work, such as an expert's tokens
  Nanos other_kernels = 0;

  double slowdown = 1;             // of the kernels that both run, and whose shapes show their work
  bool has_shapes = false;         // so those are known to be the same
  bool are_shapes_larger = false;  // of `other_shapes`
  std::string data_type;           // the type with the most of `more_data`
  std::vector<Change> changes;     // a bounded number, the largest excess first

  [[nodiscard]] Nanos more_work() const { return more_calls + other_shapes + more_data + other_kernels; }
};

// A factor scales a rank's totals to the stretch that both captures cover.
KernelDifference compare_kernels(const Amounts& usual, double usual_factor, const Amounts& own,
                                 double own_factor);

}  // namespace ada
