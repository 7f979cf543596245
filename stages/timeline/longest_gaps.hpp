#pragma once

#include <functional>
#include <optional>
#include <vector>

#include "stages/timeline/call_stacks.hpp"
#include "stages/timeline/gap_finder.hpp"

namespace ada {

// Chooses the gaps that are described one by one, before the host's spans are swept.
class LongestGaps {
 public:
  // `clipped` gives as much of a gap as counts.
  LongestGaps(const Catalog& catalog, const GapSorter& sorted,
              const std::function<std::optional<DeviceGap>(DeviceGap)>& clipped);

  // For each gap's place among the sorted ones, in turn. Null unless it is chosen.
  Gap* of(std::uint64_t place) {
    return next_ < places_.size() && places_[next_] == place ? &gaps[next_++] : nullptr;
  }

  // Names the calls that issued the gaps' tasks before `time`. All spans that start before it are open.
  void look_until(Nanos time, const CallStacks& stacks) {
    for (; !issues_.empty() && issues_.back().time < time; issues_.pop_back())
      name_call(issues_.back(), stacks);
  }

  std::vector<Gap> gaps;  // by start

 private:
  struct Issue {
    Nanos time;
    TrackId track;
    std::size_t gap;
  };

  void name_call(const Issue& issue, const CallStacks& stacks);

  const Catalog& catalog_;
  std::vector<std::uint64_t> places_;  // beside `gaps`
  std::size_t next_ = 0;
  std::vector<Issue> issues_;  // the earliest last
};

}  // namespace ada
