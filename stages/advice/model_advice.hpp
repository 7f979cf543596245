#pragma once

#include <vector>

#include "stages/advice/evidence.hpp"

namespace ada {

// Advice for large models. Each saving is over all that the filters keep.
std::vector<Advice> model_advice(const DeviceEvidence& evidence, const Cures& cures);

}  // namespace ada
