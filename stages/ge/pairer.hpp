#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <set>
#include <tuple>
#include <vector>

#include "core/model/limits.hpp"
#include "core/model/span.hpp"

namespace ada::ge {

struct OpenStart {
  Nanos time;
  std::int64_t thread;
  std::uint64_t line;
  bool full_time;
};

// Holds the Starts that wait for their End.
class Pairer {
 public:
  // Must come before each open() or close() of that kind.
  void prepare(KindId kind) {
    if (kind >= latest_.size()) [[unlikely]] {
      latest_.resize(kind + 1, none);
    }
  }

  void open(KindId kind, const OpenStart& start) {
    if (free_ == none) [[unlikely]] {
      add_node();
    }
    const std::uint32_t index = free_;
    free_ = nodes_[index].earlier;
    nodes_[index] = {start, latest_[kind]};
    latest_[kind] = index;
  }

  // Removes the latest open Start of this kind on this thread, or else on any thread.
  std::optional<OpenStart> close(KindId kind, std::int64_t thread) {
    std::uint32_t* link = &latest_[kind];
    for (int steps = 0; *link != none && steps < longest_walk; ++steps) {
      if (nodes_[*link].start.thread == thread) return unlink(*link);
      link = &nodes_[*link].earlier;
    }
    return close_unusual(kind, thread, *link != none);
  }

  // The lines of the Starts that are still open, in no order.
  [[nodiscard]] std::vector<std::uint64_t> open_lines() const;

 private:
  static constexpr std::uint32_t none = ~std::uint32_t{0};
  static constexpr int longest_walk = 64;

  struct Node {
    OpenStart start;
    std::uint32_t earlier;  // of the same kind, or the next free node
  };

  OpenStart unlink(std::uint32_t& link) {
    const std::uint32_t index = link;
    link = nodes_[index].earlier;
    nodes_[index].earlier = free_;
    free_ = index;
    return nodes_[index].start;
  }

  void add_node();
  std::optional<OpenStart> close_unusual(KindId kind, std::int64_t thread, bool list_is_long);
  void move_to_index(KindId kind);
  OpenStart take_from_index(KindId kind, std::uint64_t order);

  // Each kind has a list, the latest first, in which an End nearly always finds its Start at once.
  std::vector<std::uint32_t> latest_;
  std::vector<Node> nodes_;
  std::uint32_t free_ = none;

  // A list too long to walk moves here, which keeps every End logarithmic. A kind's Starts here are
  // older than those in its list.
  std::map<std::pair<KindId, std::uint64_t>, OpenStart> indexed_;
  std::set<std::tuple<KindId, std::int64_t, std::uint64_t>> indexed_by_thread_;
  std::uint64_t next_order_ = 0;
};

}  // namespace ada::ge
