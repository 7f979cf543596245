#pragma once

#include <cstddef>

#include "sinks/tables/json_views.hpp"
#include "stages/overview/timeline_strip.hpp"

namespace ada {

// The strip as sinks/html/page/timeline/strip_model.js reads it, in at most `room` bytes of a page if its
// lanes alone take less. Times count from `origin`.
Json strip_json(const TimelineStrip& strip, const Catalog& catalog, Nanos origin, std::size_t room);

}  // namespace ada
