#include "stages/overview/call_tree.hpp"

#include <algorithm>
#include <numeric>

namespace ada {

CallTree::Place CallTree::add(Place outer, const Frame& frame, Nanos self) {
  const std::pair key((std::uint32_t{outer.node} << 8) | static_cast<std::uint32_t>(frame.phase),
                      (std::uint64_t{frame.owner} << 32) | frame.event);
  auto child = children_.find(key);
  if (outer.is_folded || (child == children_.end() && nodes_.size() == most_nodes)) {
    nodes_[outer.node].folded += self;
    return {outer.node, true};
  }
  if (child == children_.end()) {
    child = children_.emplace(key, static_cast<NodeId>(nodes_.size())).first;
    nodes_.push_back({frame, outer.node});
  }
  Node& node = nodes_[child->second];
  ++node.calls;
  node.self += self;
  return {child->second, false};
}

std::vector<CallTree::Node> CallTree::heaviest(std::size_t most) const {
  std::vector<Nanos> totals(nodes_.size(), 0);
  for (std::size_t id = nodes_.size(); id-- > 0;) {
    totals[id] += nodes_[id].self + nodes_[id].folded;
    if (id != root) totals[nodes_[id].parent] += totals[id];
  }
  // A parent weighs no less than its child and was made earlier, so it stays ahead.
  std::vector<NodeId> order(nodes_.size());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::sort(order, {}, [&](NodeId id) { return std::pair(-totals[id], id); });

  std::vector<Node> kept;
  std::vector<std::size_t> places(nodes_.size());
  for (std::size_t place = 0; const NodeId id : order) {
    places[id] = place++;
    const std::size_t parent = places[nodes_[id].parent];
    if (kept.size() < most) {
      kept.emplace_back(nodes_[id]).parent = static_cast<NodeId>(parent);
    } else if (parent < most) {
      kept[parent].folded += totals[id];
    }
  }
  return kept;
}

}  // namespace ada
