#pragma once

#include <filesystem>
#include <optional>

#include "stages/capture/capture_info.hpp"

namespace ada::capture {

// Reads the files around a capture's table or timeline: its rank, its profiler and that one's level, its
// card, and the clock of its GC record. `rank` holds unless they give one.
CaptureInfo read_capture_info(const std::filesystem::path& file, std::optional<int> rank = std::nullopt);

}  // namespace ada::capture
