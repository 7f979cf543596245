#pragma once

#include "pipeline/formats/format.hpp"
#include "stages/device/read_options.hpp"

namespace ada {

// All that the user's options say. The format adds its files, and what it knows of them.
DeviceReadOptions device_read_options(const ReadContext& context, const Producer& producer);

}  // namespace ada
