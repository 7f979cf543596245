#pragma once

#include "sinks/tables/json_views.hpp"
#include "stages/model/device_work.hpp"

namespace ada {

// Steps, free time, gaps, collectives and memory as sinks/html/page/device/ reads them, in under 1.3 MB.
// Times count from `origin`.
Json page_json(const DeviceWork& work, Nanos origin);

}  // namespace ada
