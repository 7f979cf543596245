#pragma once

#include <array>
#include <map>
#include <vector>

#include "stages/capture/timeline_events.hpp"
#include "stages/model/device_work.hpp"

namespace ada::capture {

enum class SpanRole : std::uint8_t {
  other,
  host_call,
  kernel,
  driver,  // a kernel that runs a collective, and so is not computing
  collective,
  vendors_computing,
  gc_pause
};

// What a kind of span is, beyond its Kind. There, a host call's owner is its plain name, and its detail the
// user's source line.
struct KindFacts {
  SpanRole role = SpanRole::other;
  bool is_sync = false;
  bool is_python_function = false;
  bool loads_data = false;
  bool compiles = false;
};

// What a timeline's kinds and threads turn out to be, once its processes have names.
struct TimelineFacts {
  std::vector<KindFacts> kinds;
  // By place: for a collective's thread and the planes of its parts, the place of that thread.
  std::vector<PlaceId> group_threads;
  std::map<PlaceId, std::string> group_names;

  // For spans that label the gaps.
  std::map<int, PlaceId> free_time_places;  // by device
  std::array<KindId, free_cause_names.size()> free_time_kinds{};

  bool has_python = false;
  bool has_cann = false;
  bool has_device = false;
  bool has_parts = false;
  bool has_sources = false;
};

// Fills in the timeline's catalog. `only_device`, if given, is the number of a timeline's one device, and
// `usual_device` that of one which the timeline does not number.
TimelineFacts classify(TimelineEvents& timeline, std::optional<int> only_device, int usual_device);

}  // namespace ada::capture
