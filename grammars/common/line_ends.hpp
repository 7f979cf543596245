#pragma once

#include <array>
#include <bit>
#include <span>
#include <string_view>

#include "grammars/common/byte_window.hpp"

namespace ada::grammar {

// Finds the newlines of a text many at a time, so that no line's parse waits for the search for its end.
class LineEnds {
 public:
  static constexpr std::size_t most = 320;  // at a time

  explicit LineEnds(std::string_view text) : text_(text) {}

  // The next few, valid until the next call. Empty at the end.
  std::span<const char* const> next() {
    const char** out = found_.data();
    std::size_t searched = searched_;
    for (; searched < text_.size() && out <= found_.data() + most - Window::size; searched += Window::size) {
      const char* at = text_.data() + searched;
      std::uint64_t newlines = Window(at, text_.data() + text_.size(), ' ').find('\n');
      // Whether a window has none, one or two is hard to predict, so those take no branch.
      do {
#pragma GCC unroll 2
        for (int i = 0; i < 2; ++i) {
          *out = at + std::countr_zero(newlines | (std::uint64_t{1} << 63));
          out += newlines != 0 ? 1 : 0;
          newlines &= newlines - 1;
        }
      } while (newlines != 0);
    }
    searched_ = searched;
    return {found_.data(), out};
  }

 private:
  using Window = ByteWindow<64>;

  std::string_view text_;
  std::size_t searched_ = 0;
  std::array<const char*, most + 1> found_{};
};

}  // namespace ada::grammar
