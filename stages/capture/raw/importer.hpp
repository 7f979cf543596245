#pragma once

#include <memory>

#include "stages/timeline/records/importer.hpp"

namespace ada::capture::raw {

// Its one "file" is a PROF_* folder, or the folder that torch_npu makes around one.
std::unique_ptr<Importer> make_importer(const ImportTarget& target);

}  // namespace ada::capture::raw
