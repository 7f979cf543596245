#pragma once

#include <optional>
#include <string_view>

#include "stages/timeline/records/records.hpp"

namespace ada {

// What a timeline has any of.
struct TimelineContents {
  bool ops = false;
  bool python_functions = false;
  bool sources = false;
  bool queue = false;  // of the framework, between its ops and their launches
  bool runtime = false;
  bool device = false;
  bool parts = false;
};

TimelineContents contents_of(const TimelineRecords& records);

// Gives the timeline's catalog its tracks, its counters and its calls' source lines. `only_device`, if given,
// is the number of a timeline's one device.
void name_tracks_and_sources(TimelineRecords& records, std::string_view device_name,
                             std::optional<int> only_device);

}  // namespace ada
