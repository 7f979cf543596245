#include "sinks/trace/lanes.hpp"

namespace ada::perfetto {

std::size_t Lanes::place(Nanos start, Nanos end) {
  constexpr std::size_t searched_lanes = 16;
  for (std::size_t lane = 0; lane < searched_lanes; ++lane) {
    if (lane == open_ends_.size()) open_ends_.emplace_back();
    std::vector<Nanos>& ends = open_ends_[lane];
    while (!ends.empty() && ends.back() <= start) ends.pop_back();
    if (ends.empty() || (nests_ && ends.back() >= end)) {
      ends.push_back(end);
      return lane;
    }
  }
  std::size_t lane = searched_lanes + flat_.size();
  if (!flat_.empty() && flat_.top().first <= start) {
    lane = flat_.top().second;
    flat_.pop();
  }
  flat_.emplace(end, lane);
  return lane;
}

}  // namespace ada::perfetto
