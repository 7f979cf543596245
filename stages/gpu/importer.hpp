#pragma once

#include <memory>

#include "stages/timeline/records/importer.hpp"

namespace ada::gpu {

// For what torch.profiler exports on NVIDIA's and AMD's cards.
std::unique_ptr<Importer> make_trace_importer(const ImportTarget& target);

}  // namespace ada::gpu
