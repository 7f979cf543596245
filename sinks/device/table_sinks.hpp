#pragma once

#include <span>
#include <string_view>

#include "sinks/output/sink.hpp"

namespace ada {

// The CSV files of a profile whose analysis is a DeviceAnalysis. All are written by default.
std::span<const Reporter> device_reporters();
std::span<const std::string_view> device_reporter_names();

}  // namespace ada
