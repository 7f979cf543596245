#pragma once

#include <cstddef>

#include "sinks/html/html_page.hpp"
#include "stages/model/device_work.hpp"
#include "stages/overview/timeline_strip.hpp"
#include "stages/reduce/ranking.hpp"

// The data of a recording's page, as the scripts in sinks/html/page/ read it. Times count from `origin`.
namespace ada {

// The table of ops and events, by op and summed over ops. A reader can choose one of `ranking.owners` to see
// only its rows, so these have more room. `profile` has sketches.
Json calls_json(const Profile& profile, const Ranking& ranking);

// The headline, the trees, the iterations and the stalls, in under 700 kB. Null without time on a device.
Json breakdown_json(const DeviceWork& work, Nanos origin);

// Gaps, memory, the median layer, the tree of modules and the shapes' rates, in under 1 MB.
Json device_work_json(const DeviceWork& work, Nanos origin);

// The timeline, in at most `room` bytes if its lanes alone take less.
Json strip_json(const TimelineStrip& strip, const Catalog& catalog, Nanos origin, std::size_t room);

}  // namespace ada
