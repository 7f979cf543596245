#pragma once

#include "stages/kernel_capture.hpp"

namespace ada::kernel {

// Reads the files around a kernel table: its rank, its profiler's level, and the clock of its GC record.
Capture read_capture(const std::filesystem::path& table);

}  // namespace ada::kernel
