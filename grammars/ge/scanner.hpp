#pragma once

#include <algorithm>

#include "grammars/ge/syntax.hpp"

namespace ada::ge {

// Finds items among other text. Its parser costs more to build than to run, so one serves many lines.
class LineScanner {
 public:
  LineScanner() = default;
  LineScanner(const LineScanner&) = delete;
  LineScanner& operator=(const LineScanner&) = delete;
  ~LineScanner() = default;

  // Rules out most other text, in a loop without branches that compilers vectorise.
  static bool may_hold_item(std::string_view text) {
    constexpr std::size_t width = 32;
    if (text.size() < width + 2) return true;
    std::uint8_t found = 0;
    for (std::size_t from = 0; found == 0 && from + 2 < text.size(); from += width) {
      const char* at = text.data() + std::min(from, text.size() - width - 2);
      for (std::size_t i = 0; i < width; ++i) {
        found |= static_cast<std::uint8_t>(syntax::joins_stamp(at[i], at[i + 1], at[i + 2]) |
                                           syntax::begins_marker(at[i], at[i + 1]));
      }
    }
    return found != 0;
  }

  // Walks through text that may hold anything, up to the next item that begins before `limit`. Gives the
  // item's text, and removes all that it has passed from `rest`.
  std::string_view take_item(std::string_view& rest, const char* limit) {
    const char* end = rest.data() + rest.size();
    const char* at = rest.data();
    const char* after = nullptr;
    while (at < limit && after == nullptr) {
      if (grammar::is_digit(*at)) {
        const char* next = std::find_if_not(at, end, grammar::is_digit);
        if (end - next > 1 && syntax::joins_stamp(next[-1], next[0], next[1]) != 0)
          after = end_of_item(at, end);
        if (after == nullptr) at = next;
      } else {
        if (end - at > 1 && syntax::begins_marker(at[0], at[1]) != 0) after = end_of_item(at, end);
        if (after == nullptr) ++at;
      }
    }
    rest = {after == nullptr ? at : after, end};
    return {at, rest.data()};
  }

  // Of the latest item.
  Record record{};
  std::string_view key;

 private:
  [[gnu::noinline]] const char* end_of_item(const char* at, const char* end) {
    return syntax::x3::parse(at, end, item_) ? at : nullptr;
  }

  decltype(syntax::item(record, key)) item_ = syntax::item(record, key);
};

}  // namespace ada::ge
