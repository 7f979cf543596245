#pragma once

#include "stages/model/reader.hpp"

namespace ada::cpu_op {

// Gives one recording, with cpu_op::Details. `id` is the device or rank in the file's name.
std::unique_ptr<Reader> make_reader(SortSpace& space, RecordingHandler handle, std::string id);

}  // namespace ada::cpu_op
