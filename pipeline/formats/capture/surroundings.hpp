#pragma once

#include "stages/capture/surroundings.hpp"

namespace ada::capture {

// Reads the files around a kernel table: its rank, its profiler's level, and the clock of its GC record.
Surroundings read_surroundings(const std::filesystem::path& table);

}  // namespace ada::capture
