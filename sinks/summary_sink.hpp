#pragma once

#include <vector>

#include "sinks/summary_csv.hpp"
#include "stages/profile.hpp"

namespace ada {

// The rows of a profile's summary: its ranked events, in order of first span.
std::vector<EventTotal> event_totals(const Profile& profile);

}  // namespace ada
