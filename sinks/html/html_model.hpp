#pragma once

#include "sinks/tables/json_views.hpp"
#include "stages/model/device_work.hpp"

namespace ada {

// Iterations, the median layer, the tree of modules and the shapes' rates as the scripts of
// sinks/html/page/model/ read them, in under 500 kB. Times count from `origin`.
Json model_json(const DeviceWork& work, Nanos origin);

}  // namespace ada
