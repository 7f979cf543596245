#pragma once

#include <cstddef>
#include <functional>
#include <queue>
#include <utility>
#include <vector>

#include "core/time/time.hpp"

namespace ada::perfetto {

// Perfetto's slices must nest, so a span that partly overlaps another goes to a further lane of its track.
class Lanes {
 public:
  // If the track's spans do not nest, any overlap needs a further lane.
  explicit Lanes(bool nests) : nests_(nests) {}

  // Spans come in report order. Lanes are numbered from 0, in order of first use.
  std::size_t place(Nanos start, Nanos end);

 private:
  using FlatLane = std::pair<Nanos, std::size_t>;  // when it is free, and its number

  bool nests_;
  std::vector<std::vector<Nanos>> open_ends_;  // for each of the first lanes
  // Further lanes hold one span at a time, so that finding one needs no search.
  std::priority_queue<FlatLane, std::vector<FlatLane>, std::greater<>> flat_;
};

}  // namespace ada::perfetto
