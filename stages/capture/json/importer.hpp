#pragma once

#include <memory>

#include "stages/timeline/records/importer.hpp"

namespace ada::capture {

// For trace_view.json, or the slices of an msprof_*.json.
std::unique_ptr<Importer> make_json_importer(const ImportTarget& target);

}  // namespace ada::capture
