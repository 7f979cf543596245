#pragma once

#include "stages/timeline/timeline_analysis.hpp"

namespace ada {

// For --side: copies the host's spans from the profile's timeline to its own.
void add_host_spans(Recording& profile, const TimelineAnalysis& timeline, TaskIndex& index);

}  // namespace ada
