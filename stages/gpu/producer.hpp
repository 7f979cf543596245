#pragma once

#include "stages/advice/producer.hpp"

namespace ada::gpu {

// NVIDIA's and AMD's cards, with torch.profiler.
const Producer& producer();

}  // namespace ada::gpu
