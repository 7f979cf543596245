#pragma once

#include <cstddef>
#include <string>

#include "core/model/notes.hpp"
#include "stages/model/device_work.hpp"

namespace ada::cli {

// Of a capture's many tables, the few that say most about its largest times, with as many rows as fill the
// screen after `used_lines`; and then how to see the others.
std::string chosen_tables_text(const Notes& notes, const DeviceWork& work, std::size_t top,
                               std::size_t used_lines);

}  // namespace ada::cli
