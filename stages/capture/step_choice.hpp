#pragma once

#include "stages/capture/analysis.hpp"

namespace ada::capture {

// Turns --step into times, and says whether the capture can hold first calls. Throws a ContentError if it has
// steps, but none of those.
void choose_steps(const Kernels& kernels, CaptureAnalysis& analysis, Dump& dump);

}  // namespace ada::capture
