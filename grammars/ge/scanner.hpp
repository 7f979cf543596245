#pragma once

#include <algorithm>
#include <optional>

#include "grammars/ge/syntax.hpp"

namespace ada::ge {

// The parsers of labels and items. They cost more to build than to run, so one set serves many lines.
class LineScanner {
 public:
  LineScanner() = default;
  LineScanner(const LineScanner&) = delete;
  LineScanner& operator=(const LineScanner&) = delete;
  ~LineScanner() = default;

  // Removes the label from the line.
  std::int32_t take_label(std::string_view& line) {
    const char* at = line.data();
    if (!syntax::x3::parse(at, line.data() + line.size(), label_)) return no_rank;
    line.remove_prefix(static_cast<std::size_t>(at - line.data()));
    return rank_;
  }

  // The rank of the item that follows this text, if the text ends in a CR and a label. Such a label begins a
  // line on a terminal, and in a log that is saved with CR line ends.
  std::optional<std::int32_t> label_ending(std::string_view text) {
    text.remove_prefix(text.size() - std::min(text.size(), syntax::longest_label));
    const std::size_t redraw = text.rfind('\r');
    if (redraw == std::string_view::npos) return std::nullopt;
    text.remove_prefix(redraw + 1);
    const std::int32_t rank = take_label(text);
    return rank != no_rank && (text.empty() || text == " ") ? std::optional(rank) : std::nullopt;
  }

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

  std::int32_t rank_ = no_rank;
  decltype(syntax::label(rank_)) label_ = syntax::label(rank_);
  decltype(syntax::item(record, key)) item_ = syntax::item(record, key);
};

}  // namespace ada::ge
