#pragma once

#include "stages/advice/producer.hpp"

namespace ada::capture {

// Ascend's cards, with torch_npu, MindSpore and msprof.
const Producer& ascend();

}  // namespace ada::capture
