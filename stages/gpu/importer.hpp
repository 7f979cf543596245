#pragma once

#include <memory>

#include "stages/advice/producer.hpp"
#include "stages/timeline/records/importer.hpp"

namespace ada::gpu {

// For what torch.profiler exports on NVIDIA's and AMD's cards.
std::unique_ptr<Importer> make_trace_importer(const ImportTarget& target);

// The advice for those cards.
const Producer& producer();

// Takes what a trace says beside its events, in one of its other keys.
void read_trace_metadata(std::string_view key, std::string_view value, const ImportTarget& target);

}  // namespace ada::gpu
