#include "grammars/chrome_trace/layouts.hpp"

#include <simdjson.h>

#include <algorithm>
#include <bit>
#include <utility>

#include "grammars/common/byte_window.hpp"

namespace ada::chrome_trace {
namespace {

using Vector = grammar::ByteWindow<16>;

Vector vector_at(const char* at) { return {at, at + Vector::size, 0}; }

// Bytes compare as signed, so those beyond ASCII are below a space too.
constexpr auto is_unusual = [](auto bytes) { return bytes < ' '; };

// Here and below, a vector can be read at any place before `last`. Null if the search gets that far.
const char* first_where(const char* at, const char* last, auto test) {
  for (; at < last; at += Vector::size) {
    if (const std::uint64_t found = vector_at(at).where(test))
      return at + static_cast<unsigned>(std::countr_zero(found));
  }
  return nullptr;
}

// The string's opening quote ends the search.
bool is_escaped(const char* at) {
  const char* first = at;
  while (first[-1] == '\\') --first;
  return (at - first) % 2 == 1;
}

// A call stack is full of escapes, so only those before a quote are looked at.
const char* end_of_string(const char* opening, const char* last) {
  bool is_ascii = true;
  for (const char* at = opening + 1;; ++at) {
    at = first_where(at, last, [](auto bytes) { return is_unusual(bytes) | (bytes == '"'); });
    if (at == nullptr) return nullptr;
    if (*at == '"' && !is_escaped(at)) [[likely]] {
      return is_ascii || simdjson::validate_utf8(std::string_view(opening, at)) ? at + 1 : nullptr;
    }
    const auto byte = static_cast<unsigned char>(*at);
    if (byte < ' ') return nullptr;
    is_ascii = is_ascii && byte < 0x80;
  }
}

// Also of an exponent and of words such as null and NaN.
constexpr bool is_in_scalar(char c) {
  return (c >= '-' && c <= '9') || c == '+' || ((c | ' ') >= 'a' && (c | ' ') <= 'z');
}

const char* end_of_scalar(const char* first, const char* last) {
  const char* at = first_where(first, last, [](auto bytes) { return (bytes < '-') | (bytes > '9'); });
  if (at == nullptr) return nullptr;
  while (*at != ',' && at < last && is_in_scalar(*at)) ++at;
  return at == first ? nullptr : at;
}

// Only of the usual arrays, such as shapes: shallow ones of numbers and plain strings.
[[gnu::noinline]] const char* end_of_array(const char* first, const char* last) {
  constexpr int deepest = 8;
  if (*first != '[') return nullptr;
  int depth = 0;
  bool is_in_string = false;
  for (const char* at = first; at < last; at += Vector::size) {
    const Vector vector = vector_at(at);
    std::uint64_t stops = vector.find('"', '\\', '[', ']', '{', '}') | vector.where(is_unusual);
    for (; stops != 0; stops &= stops - 1) {
      const char* stop = at + std::countr_zero(stops);
      const bool is_bracket = *stop == '[' || *stop == ']';
      if (*stop == '"' && (!is_in_string || stop[1] == ',' || stop[1] == ']')) {
        is_in_string = !is_in_string;
      } else if (!is_bracket || depth > deepest) {
        return nullptr;
      } else if (!is_in_string) {
        depth += *stop == '[' ? 1 : -1;
      }
      if (depth == 0) return stop + 1;
    }
  }
  return nullptr;
}

}  // namespace

inline const char* Layouts::Node::pass(const char* at, const char* last) const {
  if ((~vector_at(at).same_as(vector_at(lead.data())) & lead_bits) != 0) return nullptr;
  at += length;
  if (next == Next::string) return *at == '"' ? end_of_string(at, last) : nullptr;
  if (next == Next::scalar) return end_of_scalar(at, last);
  return next == Next::array ? end_of_array(at, last) : at;
}

[[gnu::flatten]] std::optional<Layouts::Match> Layouts::match(
    std::string_view text, std::span<std::string_view, most_values> values) {
  const char* at = text.data();
  const char* const last = at + text.size() - std::min(text.size(), 2 * Vector::size);
  std::string_view* value = values.data();
  Node* const nodes = nodes_.data();
  for (Node* parent = nodes; at < last && parent->child != 0;) {
    Node* node = nodes + parent->child;
    Node* before = nullptr;
    const char* end = nullptr;
    while ((end = node->pass(at, last)) == nullptr) {
      if (node->sibling == 0) return std::nullopt;
      before = std::exchange(node, nodes + node->sibling);
    }
    // A trace is written in sections, so the latest to match is tried first.
    if (before != nullptr) {
      const std::uint32_t place = std::exchange(before->sibling, node->sibling);
      node->sibling = std::exchange(parent->child, place);
    }
    if (node->next == Next::end) return Match{node->child, static_cast<std::size_t>(end - text.data())};
    if (node->next != Next::lead) *value++ = {at + node->length, end};
    at = end;
    parent = node;
  }
  return std::nullopt;
}

std::optional<std::uint32_t> Layouts::learn(std::string_view event,
                                            std::span<const std::string_view> values) {
  // An object might be the args, whose keys are part of the layout.
  if (values.size() > most_values ||
      std::ranges::any_of(values, [](auto value) { return value.front() == '{'; }))
    return std::nullopt;
  std::uint32_t place = 0;
  const auto add = [&](std::string_view lead, Next next) {
    for (; lead.size() > longest_lead && !is_full(); lead.remove_prefix(longest_lead))
      place = child_of(place, lead.substr(0, longest_lead), Next::lead);
    if (is_full()) return false;
    place = child_of(place, lead, next);
    return true;
  };
  const char* at = event.data();
  for (const std::string_view value : values) {
    const Next other = value.front() == '[' ? Next::array : Next::scalar;
    if (!add({at, value.data()}, value.front() == '"' ? Next::string : other)) return std::nullopt;
    at = value.data() + value.size();
  }
  const std::size_t known = nodes_.size();
  if (!add({at, event.data() + event.size()}, Next::end)) return std::nullopt;
  if (nodes_.size() > known) nodes_[place].child = layouts_++;
  return nodes_[place].child;
}

std::uint32_t Layouts::child_of(std::uint32_t parent, std::string_view lead, Next next) {
  for (std::uint32_t place = nodes_[parent].child; place != 0; place = nodes_[place].sibling) {
    const Node& node = nodes_[place];
    if (node.next == next && std::string_view(node.lead.data(), node.length) == lead) return place;
  }
  Node node{.lead_bits = static_cast<std::uint16_t>((1U << lead.size()) - 1),
            .length = static_cast<std::uint8_t>(lead.size()),
            .next = next,
            .sibling = nodes_[parent].child};
  std::ranges::copy(lead, node.lead.begin());
  nodes_.push_back(node);
  return nodes_[parent].child = static_cast<std::uint32_t>(nodes_.size() - 1);
}

}  // namespace ada::chrome_trace
