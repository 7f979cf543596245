#pragma once

#include <span>

#include "sinks/output/sink.hpp"

namespace ada::capture {

// Those of every profile of devices, and `kernel-details`.
std::span<const Reporter> capture_reporters();

}  // namespace ada::capture
