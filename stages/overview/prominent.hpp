#pragma once

#include <tuple>
#include <vector>

#include "stages/attribute/filter.hpp"
#include "stages/model/recording.hpp"

namespace ada {

// Which owners, events and tracks, by id, are shown apart where there is no room for all.
struct Prominent {
  std::vector<bool> owners;
  std::vector<bool> events;
  std::vector<bool> tracks;
};

// Those whose spans last longest. Choosing them before the rows are added up keeps every figure exact.
// Reads the recording's spans only if there are too many of something.
Prominent find_prominent(const Recording& recording, const Filter& filter, std::size_t most_names,
                         std::size_t most_tracks);

// Marks the `most` names of the largest weight.
std::vector<bool> heaviest_names(const Names& names, const std::vector<Nanos>& weights, std::size_t most);

// The time from the first span to the last, within the filter's window.
inline Window covered_window(const Recording& recording, const Filter& filter) {
  return {filter.window().clamp(recording.spans.earliest_start()),
          filter.window().clamp(recording.spans.latest_end())};
}

// Host before device, then by process and thread: an order that does not depend on ids.
inline auto display_key(const Track& track) {
  return std::tie(track.on_device, track.process, track.thread, track.title);
}

}  // namespace ada
