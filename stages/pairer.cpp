#include "stages/pairer.hpp"

#include <ranges>

namespace ada {

void Pairer::add_node() {
  limits::open_spans.check(nodes_.size() + crowd_.size() + 1);
  free_ = static_cast<std::uint32_t>(nodes_.size());
  nodes_.push_back({.earlier = none});
}

std::optional<OpenStart> Pairer::close_unusual(KindId kind, std::int64_t thread, bool list_is_long) {
  constexpr auto last_order = ~std::uint64_t{0};
  if (list_is_long) move_to_crowd(kind);

  if (auto own = crowd_by_thread_.upper_bound({kind, thread, last_order}); own != crowd_by_thread_.begin()) {
    const auto [own_kind, own_thread, order] = *--own;
    if (own_kind == kind && own_thread == thread) return take_from_crowd(kind, order);
  }
  if (latest_[kind] != none) return unlink(latest_[kind]);
  if (auto any = crowd_.upper_bound({kind, last_order}); any != crowd_.begin()) {
    const auto [any_kind, order] = (--any)->first;
    if (any_kind == kind) return take_from_crowd(kind, order);
  }
  return std::nullopt;
}

void Pairer::move_to_crowd(KindId kind) {
  std::vector<OpenStart> starts;
  while (latest_[kind] != none) starts.push_back(unlink(latest_[kind]));
  limits::open_spans.check(crowd_.size() + starts.size());
  for (const OpenStart& start : std::views::reverse(starts)) {
    crowd_.emplace(std::pair(kind, next_order_), start);
    crowd_by_thread_.emplace(kind, start.thread, next_order_++);
  }
}

OpenStart Pairer::take_from_crowd(KindId kind, std::uint64_t order) {
  const OpenStart start = crowd_.extract({kind, order}).mapped();
  crowd_by_thread_.erase({kind, start.thread, order});
  return start;
}

std::vector<std::uint64_t> Pairer::open_lines() const {
  std::vector<std::uint64_t> lines;
  for (std::uint32_t index : latest_) {
    for (; index != none; index = nodes_[index].earlier) lines.push_back(nodes_[index].start.line);
  }
  for (const auto& [key, start] : crowd_) lines.push_back(start.line);
  return lines;
}

}  // namespace ada
