#pragma once

#include "stages/advice/producer.hpp"

namespace ada::capture {

// Ascend's cards, with torch_npu, MindSpore and msprof.
const Producer& ascend();

// What the capture cannot show, and which setting would.
std::vector<Finding> missing_settings(const DeviceEvidence& evidence);

}  // namespace ada::capture
