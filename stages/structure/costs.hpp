#pragma once

#include <optional>
#include <string_view>

#include "stages/structure/families.hpp"
#include "stages/tasks/task_index.hpp"

namespace ada::structure {

// The work of one call. What the capture cannot support is left out, never guessed.
struct Cost {
  std::optional<double> flops;
  std::optional<double> bytes;  // inputs and outputs, if it touches them whole
  std::string_view data_type;   // of its first operand
  double core_rate = 0;         // what a cube core can do in a cycle in that type; 0 if not known
  bool is_causal = false;       // an attention that the counters show to skip the masked half
};

inline constexpr double core_rate_in_16_bits = 8192;

// Where there are counters, they check the formula: more operations than the matrix unit could have done in
// its busy cycles are left out.
Cost cost_of(const TaskWork& work, Family family, const CubeCounters& counters);

}  // namespace ada::structure
