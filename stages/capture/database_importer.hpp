#pragma once

#include "stages/capture/importer.hpp"
#include "stages/capture/memory.hpp"
#include "stages/capture/timeline_events.hpp"

namespace ada::capture {

// For ascend_pytorch_profiler*.db and msprof_*.db. `dump` gets the problems.
std::unique_ptr<Importer> make_database_importer(bool details, const Budget& budget, Dump& dump,
                                                 TimelineEvents& timeline, MemoryLog& memory);

// From RANK_DEVICE_MAP. Nothing for a file that does not say, or cannot be read.
std::optional<int> rank_in_database(const std::filesystem::path& path);

}  // namespace ada::capture
