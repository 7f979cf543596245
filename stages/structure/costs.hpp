#pragma once

#include <optional>
#include <string_view>

#include "stages/structure/families.hpp"
#include "stages/tasks/task_index.hpp"
#include "stages/timeline/records/profile_facts.hpp"

namespace ada::structure {

// The work of one call. What the capture cannot support is left out, never guessed.
struct Cost {
  std::optional<double> flops;
  std::optional<double> bytes;  // inputs and outputs, if it touches them whole
  std::string_view data_type;   // of its first operand
  double peak_factor = 0;       // the peak in that type over the peak in 16 bits; 0 if not known
};

struct Formula;

// What a kernel's type tells about its cost. Making one is slow, so make one for each type.
class CostRule {
 public:
  CostRule(std::string_view type, Family family);

  // Where there are counters, they check the formula: more operations than the matrix unit could have done in
  // its busy cycles are left out.
  [[nodiscard]] Cost cost_of(const TaskWork& work, const CubeCounters& counters,
                             const MatrixCores& cores) const;

 private:
  Family family_;
  bool touches_all_;
  const Formula* formula_;
};

}  // namespace ada::structure
