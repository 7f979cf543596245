#pragma once

#include <memory>

#include "stages/capture/capture_info.hpp"
#include "stages/capture/database/file.hpp"
#include "stages/timeline/records/importer.hpp"

namespace ada::capture {

// For trace_view.json, or the slices of an msprof_*.json.
std::unique_ptr<Importer> make_json_importer(const ImportTarget& target);

using DatabaseOpener = std::shared_ptr<const DatabaseFile> (*)(const std::filesystem::path& path,
                                                               const std::filesystem::path& temp_dir);

// For ascend_pytorch_profiler*.db and msprof_*.db.
std::unique_ptr<Importer> make_database_importer(const ImportTarget& target, DatabaseOpener open);

// Its one "file" is a PROF_* folder, or the folder that torch_npu makes around one.
std::unique_ptr<Importer> make_raw_importer(const ImportTarget& target);

// Adds the pauses of torch.gc_record that last at least `threshold` to the target's recording. If their clock
// is not tied to the kernels', they go to `unplaced`.
void add_gc_spans(const CaptureInfo& info, Nanos threshold, const FilterOptions& filter,
                  const ImportTarget& target, SpillArray<Span>& unplaced);

// For kernel_details.csv, or the slices of an op_summary.
std::unique_ptr<Importer> make_table_importer(const ImportTarget& target);

// For memory_record.csv, operator_memory.csv and npu_module_mem.csv, which it tells apart by their columns.
std::unique_ptr<Importer> make_memory_importer(const ImportTarget& target);

}  // namespace ada::capture
