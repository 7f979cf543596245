#pragma once

#include "stages/timeline/records/importer.hpp"

namespace ada::capture {

// For memory_record.csv, operator_memory.csv and npu_module_mem.csv, which it tells apart by their columns.
std::unique_ptr<Importer> make_memory_importer(const ImportTarget& target);

}  // namespace ada::capture
