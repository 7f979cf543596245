#pragma once

#include <cstdint>

namespace ada {

// A step or an iteration. One that is negative has no number: see StepIndex.
using StepNumber = std::int64_t;
inline constexpr StepNumber no_step = -1;

}  // namespace ada
