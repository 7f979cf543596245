#pragma once

#include <memory>

#include "stages/chrome_trace/event_batch.hpp"
#include "stages/timeline/records/importer.hpp"

namespace ada::chrome_trace {

// For one trace in JSON, or its slices.
std::unique_ptr<Importer> make_importer(std::unique_ptr<Dialect> dialect, const ImportTarget& target);

}  // namespace ada::chrome_trace
