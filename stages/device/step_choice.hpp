#pragma once

#include "stages/device/analysis.hpp"

namespace ada {

// Turns --step into times, and says whether the capture can hold first calls. Iterations stand in for steps
// where it has none. Throws a ContentError if it has steps, but none of those.
void choose_steps(const std::map<StepNumber, Window>& iterations, DeviceAnalysis& analysis,
                  Recording& recording);

// Throws the same for a rank that has only the profiler's totals, once those are read.
void check_chosen_totals(const DeviceAnalysis& analysis);

}  // namespace ada
