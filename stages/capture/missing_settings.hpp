#pragma once

#include <vector>

#include "stages/advice/evidence.hpp"

namespace ada::capture {

// What the capture cannot show, and which setting would.
std::vector<Finding> missing_settings(const DeviceEvidence& evidence);

}  // namespace ada::capture
