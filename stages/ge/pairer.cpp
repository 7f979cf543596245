#include "stages/ge/pairer.hpp"

#include <ranges>

namespace ada::ge {

[[gnu::noinline]] void Pairer::add_node() {
  limits::open_spans.check(nodes_.size() + indexed_.size() + 1);
  free_ = static_cast<std::uint32_t>(nodes_.size());
  nodes_.push_back({.earlier = none});
}

[[gnu::noinline]] std::optional<OpenStart> Pairer::close_unusual(KindId kind, std::int64_t thread,
                                                                 bool list_is_long) {
  constexpr auto last_order = ~std::uint64_t{0};
  if (list_is_long) move_to_index(kind);

  if (auto own = indexed_by_thread_.upper_bound({kind, thread, last_order});
      own != indexed_by_thread_.begin()) {
    const auto [own_kind, own_thread, order] = *--own;
    if (own_kind == kind && own_thread == thread) return take_from_index(kind, order);
  }
  if (latest_[kind] != none) return unlink(latest_[kind]);
  if (auto any = indexed_.upper_bound({kind, last_order}); any != indexed_.begin()) {
    const auto [any_kind, order] = (--any)->first;
    if (any_kind == kind) return take_from_index(kind, order);
  }
  return std::nullopt;
}

void Pairer::move_to_index(KindId kind) {
  std::vector<OpenStart> starts;
  while (latest_[kind] != none) starts.push_back(unlink(latest_[kind]));
  limits::open_spans.check(indexed_.size() + starts.size());
  for (const OpenStart& start : std::views::reverse(starts)) {
    indexed_.emplace(std::pair(kind, next_order_), start);
    indexed_by_thread_.emplace(kind, start.thread, next_order_++);
  }
}

OpenStart Pairer::take_from_index(KindId kind, std::uint64_t order) {
  const OpenStart start = indexed_.extract({kind, order}).mapped();
  indexed_by_thread_.erase({kind, start.thread, order});
  return start;
}

std::vector<std::uint64_t> Pairer::open_lines() const {
  std::vector<std::uint64_t> lines;
  for (std::uint32_t index : latest_) {
    for (; index != none; index = nodes_[index].earlier) lines.push_back(nodes_[index].start.line);
  }
  for (const auto& [key, start] : indexed_) lines.push_back(start.line);
  return lines;
}

}  // namespace ada::ge
