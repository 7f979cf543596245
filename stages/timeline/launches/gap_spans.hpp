#pragma once

#include <string_view>

#include "stages/timeline/launches/gap_finder.hpp"

namespace ada {

// For reports that show the timeline: a track on each device whose spans say why it is free.
void add_gap_spans(const GapSorter& gaps, std::string_view device_name, TimelineRecords& records);

}  // namespace ada
