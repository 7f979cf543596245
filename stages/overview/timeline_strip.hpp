#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include "stages/model/device_work.hpp"
#include "stages/model/recording.hpp"
#include "stages/overview/activity.hpp"
#include "stages/overview/span_sample.hpp"

namespace ada {

// What a page can hold of a timeline of any length. It has the longest spans of all, and more detail where a
// reader will zoom in: the median and the slowest iteration, the findings' examples and the longest gaps.
struct TimelineStrip {
  static constexpr std::size_t most_lanes = 48;
  static constexpr std::size_t most_slices = 500;

  struct Lane {
    TrackId track;
    std::int64_t spans = 0;
  };

  std::vector<Lane> lanes;  // host before device
  SpanSample sample;
  Activity coverage;              // for each lane, the time in kernels and collectives, sampled or not
  std::int64_t other_tracks = 0;  // that have spans and no lane
  std::int64_t other_spans = 0;   // on those
};

// Reads the timeline's spans once, or twice if it has too many tracks.
TimelineStrip make_strip(const Recording& timeline, const Filter& asked, const DeviceWork& work,
                         std::span<const Finding> findings);

// At most `most` of the gaps, the longest first.
std::vector<const Gap*> longest_first(const std::vector<Gap>& gaps, std::size_t most);

}  // namespace ada
