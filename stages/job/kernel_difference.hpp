#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "stages/compare/join.hpp"

namespace ada {

struct DeviceWork;

// A rank's calls of one type and shape.
struct KernelTime {
  std::string type;
  std::string shapes;  // empty if not known
  std::int64_t count = 0;
  Nanos total = 0;
};

// Without those that wait for other ranks. Beyond a bounded number of shapes, the shortest share a row.
std::vector<KernelTime> own_kernels_of(const DeviceWork& work);

// Why one rank computes longer than another. The five times add up to the difference.
struct KernelDifference {
  // The kernels with this number in their shapes, and how much of the difference they are.
  struct Dimension {
    std::int64_t size = 0;
    Nanos excess = 0;
  };

  Nanos slower = 0;  // for the same work
  Nanos more_calls = 0;
  Nanos other_shapes = 0;
  Nanos more_data = 0;  // in kernels whose work is not in their shapes, such as an expert's tokens
  Nanos other_kernels = 0;

  double slowdown = 1;             // of the kernels that both run, and whose shapes tell their work
  bool has_shapes = false;         // so those are known to be the same
  bool are_shapes_larger = false;  // of `other_shapes`
  std::string data_type;           // the type with the most of `more_data`
  std::optional<Dimension> dimension;
  std::vector<Change> changes;  // by type and shapes; a bounded number, the largest excess first

  [[nodiscard]] Nanos total() const { return slower + more_calls + other_shapes + more_data + other_kernels; }
};

// A factor scales a rank's totals to the stretch that both captures cover.
KernelDifference compare_kernels(std::span<const KernelTime> usual, double usual_factor,
                                 std::span<const KernelTime> own, double own_factor);

}  // namespace ada
