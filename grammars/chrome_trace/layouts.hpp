#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <span>
#include <string_view>
#include <vector>

namespace ada::chrome_trace {

// An event's layout is all its text but the values. A trace has a few dozen, so comparing an event with those
// of earlier ones takes less work than parsing it. They are kept as a tree of their common starts.
class Layouts {
 public:
  static constexpr std::size_t most_values = 64;

  struct Match {
    std::uint32_t layout;
    std::size_t length;  // of the event
  };

  // Adds the layout of a valid event, whose `values` lie within it in their order. Returns its number, which
  // counts from 0, or nothing for an event that is too large.
  std::optional<std::uint32_t> learn(std::string_view event, std::span<const std::string_view> values);

  // Of the event at the front, if it has a known layout and its values are beyond doubt. Fills in `values`.
  // It reads whole vectors, and so does not know an event that ends the text.
  std::optional<Match> match(std::string_view text, std::span<std::string_view, most_values> values);

  // A file whose keys never repeat would let the tree grow without end.
  [[nodiscard]] bool is_full() const { return nodes_.size() > most_nodes; }

 private:
  static constexpr std::size_t most_nodes = 2048;
  static constexpr std::size_t longest_lead = 16;

  enum class Next : std::uint8_t { string, scalar, array, lead, end };

  // The text that leads up to a value or to the event's end, or a piece of it. 0 stands for no other node.
  struct alignas(32) Node {
    std::array<char, longest_lead> lead{};
    std::uint16_t lead_bits = 0;  // one for each of its bytes
    std::uint8_t length = 0;
    Next next = Next::end;
    std::uint32_t child = 0;  // at the end: the layout's number
    std::uint32_t sibling = 0;

    // Where its lead and its value end. Null if they are not there.
    [[nodiscard]] const char* pass(const char* at, const char* last) const;
  };

  std::uint32_t child_of(std::uint32_t parent, std::string_view lead, Next next);

  std::vector<Node> nodes_{Node{}};  // the root first
  std::uint32_t layouts_ = 0;
};

}  // namespace ada::chrome_trace
