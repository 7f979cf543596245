#pragma once

#include <vector>

#include "stages/advice/evidence.hpp"

namespace ada {

// What stands out in a device's time, whether or not anything is known to cure it.
std::vector<Finding> device_findings(const DeviceEvidence& evidence);

// The same of a timeline's gaps.
std::vector<Finding> gap_findings(const DeviceEvidence& evidence);

}  // namespace ada
