#pragma once

#include <boost/unordered/unordered_flat_map.hpp>

#include <vector>

#include "core/model/names.hpp"
#include "core/model/phase.hpp"

namespace ada {

// Self time by stack of frames, for a flame graph. Time for which there is no room stays with the nearest
// frame above it, as `folded`, so the sum is always exact.
class CallTree {
 public:
  using NodeId = std::uint16_t;
  static constexpr NodeId root = 0;
  static constexpr NameId several = ~NameId{0};  // in place of names that are not told apart

  struct Frame {
    NameId owner = several;
    NameId event = several;
    Phase phase = Phase::other;
  };
  struct Node {
    Frame frame;
    NodeId parent = root;  // comes before it
    std::int64_t calls = 0;
    Nanos self = 0;
    Nanos folded = 0;
  };
  // Where the spans inside a span go.
  struct Place {
    NodeId node = root;
    bool is_folded = false;
  };

  Place add(Place outer, const Frame& frame, Nanos self);

  // The `most` nodes that hold the most time, the root first, with the others folded into them.
  [[nodiscard]] std::vector<Node> heaviest(std::size_t most) const;

 private:
  static constexpr std::size_t most_nodes = 16'384;

  std::vector<Node> nodes_ = std::vector<Node>(1);
  // By parent and phase, then owner and event.
  boost::unordered_flat_map<std::pair<std::uint32_t, std::uint64_t>, NodeId> children_;
};

}  // namespace ada
