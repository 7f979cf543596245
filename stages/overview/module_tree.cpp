#include "stages/overview/module_tree.hpp"

#include <algorithm>
#include <functional>
#include <map>
#include <numeric>
#include <tuple>

namespace ada {
namespace {

std::vector<ModuleNode> all_module_nodes(std::span<const OwnedTime> device_time) {
  std::vector<ModuleNode> nodes(1);
  std::map<std::tuple<std::size_t, bool, std::string_view>, std::size_t> children;
  const auto child_of = [&](std::size_t parent, bool is_op, std::string_view name) {
    const auto [child, is_new] = children.try_emplace({parent, is_op, name}, nodes.size());
    if (is_new) nodes.push_back({.name = name, .parent = parent, .is_op = is_op});
    return child->second;
  };
  for (const OwnedTime& row : device_time) {
    std::size_t place = 0;
    for (std::string_view path = row.module; !path.empty();) {
      const std::string_view name = path.substr(0, path.find('/'));
      place = child_of(place, false, name);
      path.remove_prefix(std::min(path.size(), name.size() + 1));
    }
    const auto& passes = ModuleNode::passes;
    const auto pass = std::ranges::find(passes.begin(), passes.end() - 1, row.pass) - passes.begin();
    for (place = child_of(place, true, row.op);; place = nodes[place].parent) {
      nodes[place].tasks += row.count;
      nodes[place].time += row.total;
      nodes[place].by_pass[static_cast<std::size_t>(pass)] += row.total;
      if (place == 0) break;
    }
  }
  return nodes;
}

}  // namespace

std::vector<ModuleNode> module_tree(std::span<const OwnedTime> device_time, std::size_t most) {
  const std::vector<ModuleNode> nodes = all_module_nodes(device_time);
  // A parent has no less time than its child and was made earlier, so it stays ahead.
  std::vector<std::size_t> order(nodes.size());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::stable_sort(order, std::greater<>(), [&](std::size_t place) { return nodes[place].time; });
  order.resize(std::min(most, order.size()));

  std::vector<ModuleNode> kept;
  std::vector<std::size_t> kept_at(nodes.size(), 0);
  for (const std::size_t place : order) {
    kept_at[place] = kept.size();
    kept.emplace_back(nodes[place]).parent = kept_at[nodes[place].parent];
  }
  return kept;
}

}  // namespace ada
