#pragma once

#include <cstdint>
#include <string_view>

#include "core/time/time.hpp"

namespace ada {

// Adds the CPU time of a scope, less that of the timers inside it, to a stage's total. The totals show how
// many cores a run could use. They are kept only if ADA_PA_STAGE_TIMES names a file, which gets them as CSV
// when the program ends.
class StageTimer {
 public:
  enum class Runs : std::uint8_t { serially, in_parallel };

  // `stage` lasts as long as the process.
  StageTimer(std::string_view stage, Runs runs);
  StageTimer(const StageTimer&) = delete;
  StageTimer& operator=(const StageTimer&) = delete;
  ~StageTimer();

 private:
  std::string_view stage_;
  Runs runs_;
  Nanos start_ = 0;
};

}  // namespace ada
