#pragma once

#include <array>
#include <cstddef>
#include <string_view>

#include "grammars/common/byte_window.hpp"

namespace ada::chrome_trace {

// The latest few valid events, which are borrowed. Text that differs from one of them only in digits is a
// valid event with the same phase, and so can be passed over without being taken apart.
class Lookalikes {
 public:
  void remember(std::string_view event) {
    if (event.size() >= Vector::size) events_[count_++ % events_.size()] = event;
  }

  // Of such an event at the front, or else 0.
  [[nodiscard]] std::size_t length_in(std::string_view text) const {
    for (const std::string_view event : events_) {
      if (!event.empty() && starts_like(text, event)) return event.size();
    }
    return 0;
  }

 private:
  using Vector = grammar::ByteWindow<16>;

  static bool starts_like(std::string_view text, std::string_view event) {
    if (text.size() < event.size()) return false;
    const auto is_alike = [&](std::size_t at) {
      const auto is_digit = [](auto bytes) { return (bytes >= '0') & (bytes <= '9'); };
      const Vector one(&text[at], &text[at] + Vector::size, 0);
      const Vector other(&event[at], &event[at] + Vector::size, 0);
      return (one.same_as(other) | (one.where(is_digit) & other.where(is_digit))) == 0xFFFF;
    };
    const std::size_t last = event.size() - Vector::size;
    for (std::size_t at = 0; at < last; at += Vector::size) {
      if (!is_alike(at)) return false;
    }
    return is_alike(last);
  }

  std::array<std::string_view, 4> events_;
  std::size_t count_ = 0;
};

}  // namespace ada::chrome_trace
