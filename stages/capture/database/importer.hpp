#pragma once

#include "stages/capture/database/file.hpp"
#include "stages/timeline/records/importer.hpp"

namespace ada::capture {

using DatabaseOpener = std::shared_ptr<const DatabaseFile> (*)(const std::filesystem::path& path,
                                                               const std::filesystem::path& temp_dir);

// For ascend_pytorch_profiler*.db and msprof_*.db.
std::unique_ptr<Importer> make_database_importer(const ImportTarget& target, DatabaseOpener open);

}  // namespace ada::capture
