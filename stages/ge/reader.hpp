#pragma once

#include <memory>

#include "stages/model/reader.hpp"

namespace ada::ge {

// Sends each line to the dump of its rank or process.
std::unique_ptr<Reader> make_reader(SortSpace& space, RecordingHandler handle, ReadListeners listeners = {});

}  // namespace ada::ge
