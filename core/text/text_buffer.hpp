#pragma once

#include <array>
#include <bit>
#include <cstdint>
#include <cstring>
#include <memory>
#include <string_view>

#include "core/time/time.hpp"

// The hot path of reports with a row for every span: ask for room once, then put with no checks.
// Each put returns the new end, and may scribble up to `text_slack` bytes past it.
namespace ada {

inline constexpr std::size_t text_slack = 32;
inline constexpr std::size_t longest_number = 32;

// Text that may be read up to `text_slack` bytes past its end, so that it is copied in whole vectors.
struct PaddedText {
  const char* data = nullptr;
  std::size_t size = 0;

  [[nodiscard]] std::string_view view() const { return {data, size}; }
};

class TextBuffer {
 public:
  // Where to put up to `size` more bytes; end with advance_to().
  char* room_for(std::size_t size) {
    if (size_ + size + text_slack > capacity_) [[unlikely]] {
      grow(size_ + size + text_slack);
    }
    return bytes_.get() + size_;
  }
  void advance_to(const char* end) { size_ = static_cast<std::size_t>(end - bytes_.get()); }

  void append(std::string_view text) { size_ += text.copy(room_for(text.size()), text.size()); }
  void truncate(std::size_t size) { size_ = size; }
  void clear() { size_ = 0; }

  [[nodiscard]] std::size_t size() const { return size_; }
  [[nodiscard]] std::string_view view() const { return {bytes_.get(), size_}; }

 private:
  void grow(std::size_t needed);

  // NOLINTNEXTLINE(*-avoid-c-arrays): a vector would zero, and so make resident, room that is never used
  std::unique_ptr<char[]> bytes_;
  std::size_t size_ = 0;
  std::size_t capacity_ = 0;
};

inline char* put(char* out, std::string_view text) {
  std::memcpy(out, text.data(), text.size());
  return out + text.size();
}

inline char* put(char* out, PaddedText text) {
  std::size_t done = 0;
  do {
    std::memcpy(out + done, text.data + done, text_slack);
    done += text_slack;
  } while (done < text.size);
  return out + text.size;
}

inline char* put_if(char* out, char c, bool wanted) {
  *out = c;
  return out + static_cast<int>(wanted);
}

namespace detail {

static_assert(std::endian::native == std::endian::little, "digits are handled a word at a time");

// "000" to "999", each followed by its length without trailing zeros (1 at least).
inline constexpr auto digit_triples = [] {
  std::array<std::array<char, 4>, 1000> triples{};
  for (int n = 0; auto& triple : triples) {
    const int length = 1 + static_cast<int>(n % 100 != 0) + static_cast<int>(n % 10 != 0);
    triple = {static_cast<char>('0' + (n / 100)), static_cast<char>('0' + (n / 10 % 10)),
              static_cast<char>('0' + (n % 10)), static_cast<char>(length)};
    ++n;
  }
  return triples;
}();

// The eight decimal digits of `value` as bytes from 0 to 9, in text order.
inline std::uint64_t eight_digits(std::uint64_t value) {
  const std::uint64_t fours = (value / 10'000) | ((value % 10'000) << 32);
  const std::uint64_t hundreds = ((fours * 10'486) >> 20) & 0x0000007F'0000007F;
  const std::uint64_t twos = hundreds | ((fours - (hundreds * 100)) << 16);
  const std::uint64_t tens = ((twos * 103) >> 10) & 0x000F000F'000F000F;
  return tens | ((twos - (tens * 10)) << 8);
}

inline char* put_digits(char* out, std::uint64_t digits, int skipped) {
  const std::uint64_t text = (digits | 0x30303030'30303030) >> (8 * skipped);
  std::memcpy(out, &text, sizeof text);
  return out + 8 - skipped;
}

inline char* put_short_integer(char* out, std::uint64_t value) {
  const std::uint64_t digits = eight_digits(value);
  return put_digits(out, digits, std::countr_zero(digits | (std::uint64_t{1} << 56)) / 8);
}

// Below 1000.
inline char* put_triple(char* out, std::uint64_t value) {
  const int skipped = static_cast<int>(value < 100) + static_cast<int>(value < 10);
  const auto text = std::bit_cast<std::uint32_t>(digit_triples[value]) >> (8 * skipped);
  std::memcpy(out, &text, sizeof text);
  return out + 3 - skipped;
}

}  // namespace detail

// Has no branch on the number of digits within each eight, which varies from row to row.
inline char* put_integer(char* out, std::uint64_t value) {
  constexpr std::uint64_t eight = 100'000'000;
  if (value < eight) return detail::put_short_integer(out, value);
  const std::uint64_t high = value / eight;
  if (high < 1000) {  // as for the microseconds of a day
    out = detail::put_triple(out, high);
  } else if (high < eight) {
    out = detail::put_short_integer(out, high);
  } else {
    out = detail::put_short_integer(out, high / eight);
    out = detail::put_digits(out, detail::eight_digits(high % eight), 0);
  }
  return detail::put_digits(out, detail::eight_digits(value % eight), 0);
}

// `time` is not negative. See micros_text().
[[gnu::always_inline]] inline char* put_micros(char* out, Nanos time) {
  const auto nanos = static_cast<std::uint64_t>(time);
  const auto& decimals = detail::digit_triples[nanos % 1000];
  out = time < millisecond ? detail::put_triple(out, nanos / 1000) : put_integer(out, nanos / 1000);
  *out++ = '.';
  std::memcpy(out, decimals.data(), decimals.size());
  return out + decimals[3];
}

// As put_micros(), for times that mostly lie in the millisecond of the one before.
class RisingTimes {
 public:
  [[gnu::always_inline]] char* put(char* out, Nanos time) {
    if (time < millisecond) return put_micros(out, time);
    auto nanos = static_cast<std::uint64_t>(time - whole_);
    if (nanos >= millisecond) [[unlikely]] {
      nanos = static_cast<std::uint64_t>(time % millisecond);
      whole_ = time - (time % millisecond);
      length_ = put_integer(text_.data(), static_cast<std::uint64_t>(time / millisecond)) - text_.data();
    }
    std::memcpy(out, text_.data(), 16);
    out += length_;
    const auto& decimals = detail::digit_triples[nanos % 1000];
    std::memcpy(out, detail::digit_triples[nanos / 1000].data(), 4);
    out[3] = '.';
    std::memcpy(out + 4, decimals.data(), decimals.size());
    return out + 4 + decimals[3];
  }

 private:
  Nanos whole_ = 0;
  std::array<char, longest_number> text_{};  // of `whole_`, in milliseconds: 13 digits at most
  std::ptrdiff_t length_ = 0;
};

}  // namespace ada
