#pragma once

#include "stages/capture/surroundings.hpp"

namespace ada::capture {

// Reads the files around a capture's table or timeline: its rank, its profiler's level, and the clock of its
// GC record.
Surroundings read_surroundings(const std::filesystem::path& file);

}  // namespace ada::capture
