#pragma once

#include "stages/timeline/importer.hpp"

namespace ada::capture {

// For ascend_pytorch_profiler*.db and msprof_*.db.
std::unique_ptr<Importer> make_database_importer(const ImportTarget& target);

// From RANK_DEVICE_MAP. Nothing for a file that does not say, or cannot be read.
std::optional<int> rank_in_database(const std::filesystem::path& path);

}  // namespace ada::capture
