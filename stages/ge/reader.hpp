#pragma once

#include <functional>
#include <memory>
#include <string_view>

#include "stages/sort/reader.hpp"

namespace ada::ge {

// Sends each line to its rank's dump.
std::unique_ptr<Reader> make_reader(SortSpace& space, DumpHandler handle, ReadListeners listeners = {});

}  // namespace ada::ge
