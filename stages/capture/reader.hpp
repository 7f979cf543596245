#pragma once

#include "stages/capture/analysis.hpp"
#include "stages/model/reader.hpp"

namespace ada::capture {

// All files of a capture make one dump, whose analysis is a CaptureAnalysis.
std::unique_ptr<Reader> make_reader(ReadOptions options, SortSpace& space, DumpHandler handle);

}  // namespace ada::capture
