#include "stages/job/stalls.hpp"

#include <algorithm>
#include <cstdlib>

namespace ada {
namespace {

// Ranks that wait for each other see the same stalls in the same order, and each lasts as long on all of
// them. Without steps, the ranks may number their iterations differently, so their clocks count too.
bool are_one_stall(const OwnStall& one, const OwnStall& other, bool has_steps) {
  constexpr Nanos part_of_duration =
      5;  // the usual wait, which may differ between ranks, is at most this part
  const Nanos tolerance = std::max(one.duration, other.duration) / part_of_duration;
  return std::abs(one.duration - other.duration) <= tolerance &&
         ((one.iteration == other.iteration && one.order == other.order) ||
          (!has_steps && std::abs(one.start - other.start) <= tolerance));
}

}  // namespace

void add_stall(std::int64_t rank, const OwnStall& stall, bool has_steps, std::vector<JobStall>& stalls) {
  const auto same = std::ranges::find_if(stalls, [&](const JobStall& other) {
    return other.rank != rank && are_one_stall(stall, other, has_steps);
  });
  if (same == stalls.end()) {
    if (stalls.size() < OwnStall::most) stalls.push_back({stall, rank});
    return;
  }
  if (stall.free > same->free) *same = {stall, rank, same->ranks};
  ++same->ranks;
}

}  // namespace ada
