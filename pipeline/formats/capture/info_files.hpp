#pragma once

#include "stages/capture/capture_info.hpp"

namespace ada::capture {

// Reads the files around a capture's table or timeline: its rank, its profiler's level, and the clock of its
// GC record.
CaptureInfo read_capture_info(const std::filesystem::path& file);

}  // namespace ada::capture
