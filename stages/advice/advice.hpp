#pragma once

#include <vector>

#include "stages/advice/evidence.hpp"

namespace ada {

// The largest saving first.
std::vector<Finding> advice_of(const DeviceEvidence& evidence);

}  // namespace ada
