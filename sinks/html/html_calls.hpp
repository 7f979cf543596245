#pragma once

#include <span>

#include "sinks/tables/json_views.hpp"
#include "stages/reduce/ranking.hpp"

namespace ada {

// The table of ops and events as sinks/html/page/ops/calls.js reads it, by op and summed over ops. A reader
// can choose one of `ranking.owners` to see only its rows, so these have more room. `profile` has sketches.
Json calls_json(const Profile& profile, const Ranking& ranking);

}  // namespace ada
