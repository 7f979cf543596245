#pragma once

#include "core/io/spill_array.hpp"
#include "stages/capture/capture_info.hpp"
#include "stages/timeline/records/importer.hpp"

namespace ada::capture {

// Adds the pauses of torch.gc_record that last at least `threshold` to the target's recording or, if their
// clock is not tied to the kernels', to `unplaced`.
void add_gc_spans(const CaptureInfo& info, Nanos threshold, const FilterOptions& filter,
                  const ImportTarget& target, SpillArray<Span>& unplaced);

}  // namespace ada::capture
