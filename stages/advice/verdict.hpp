#pragma once

#include <optional>

#include "stages/advice/evidence.hpp"

namespace ada {

// Nothing if there are no kernels, or the filter hides some so that free time cannot be told.
std::optional<Verdict> device_verdict(const DeviceEvidence& evidence);

}  // namespace ada
