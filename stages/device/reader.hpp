#pragma once

#include "stages/device/read_options.hpp"
#include "stages/model/reader.hpp"

namespace ada {

// All files of a profile make one recording, whose analysis is a DeviceAnalysis.
std::unique_ptr<Reader> make_device_reader(DeviceReadOptions options, SortSpace& space,
                                           RecordingHandler handle);

}  // namespace ada
