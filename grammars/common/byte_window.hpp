#pragma once

#ifdef __SSE2__
#include <emmintrin.h>
#endif

#include <algorithm>
#include <array>
#include <bit>
#include <cstdint>
#include <cstring>
#include <string_view>

namespace ada::grammar {

using ByteVector [[gnu::vector_size(16)]] = signed char;

// `Size` bytes of text, searched all at once. It uses the 16-byte vectors that every x86-64 and aarch64 core
// has, so nothing is chosen at run time. Highway could choose wider ones, but Debian 12's build of it
// calibrates a timer as it loads, which takes half as long as a whole run on a small log.
template <std::size_t Size>
class ByteWindow {
 public:
  static constexpr std::size_t size = Size;

  // Bytes from `last` on read as `filler`.
  [[gnu::always_inline]] ByteWindow(const char* at, const char* last, char filler) {
    std::array<char, Size> padded;
    if (last - at < std::ptrdiff_t{Size}) [[unlikely]] {
      std::fill(std::copy(at, last, padded.begin()), padded.end(), filler);
      at = padded.data();
    }
#pragma GCC unroll 4
    for (std::size_t i = 0; i < vectors_.size(); ++i)
      std::memcpy(&vectors_[i], at + (i * sizeof(ByteVector)), sizeof(ByteVector));
  }

  // Bit i is set if byte i passes `test`, which compares a whole ByteVector.
  [[nodiscard, gnu::always_inline]] std::uint64_t where(auto test) const {
    std::uint64_t found = 0;
#pragma GCC unroll 4
    for (std::size_t i = 0; i < vectors_.size(); ++i)
      found |= bits_of(test(vectors_[i])) << (i * sizeof(ByteVector));
    return found;
  }

  // The same if it is one of `wanted`.
  [[nodiscard, gnu::always_inline]] std::uint64_t find(auto... wanted) const {
    return where([=](ByteVector bytes) { return ((bytes == static_cast<signed char>(wanted)) | ...); });
  }

  [[nodiscard, gnu::always_inline]] std::uint64_t same_as(const ByteWindow& other) const {
    return where([next = other.vectors_.data()](ByteVector bytes) mutable { return bytes == *next++; });
  }

 private:
  // Each byte of `matches` is all ones or all zeros.
  static std::uint64_t bits_of(auto matches) {
#ifdef __SSE2__
    return static_cast<unsigned>(_mm_movemask_epi8(std::bit_cast<__m128i>(matches)));
#else
    const auto gathered = [](std::uint64_t bytes) {
      return (bytes & 0x80402010'08040201) * 0x01010101'01010101 >> 56;
    };
    const auto [low, high] = std::bit_cast<std::array<std::uint64_t, 2> >(matches);
    return gathered(low) | (gathered(high) << 8);
#endif
  }

  std::array<ByteVector, Size / sizeof(ByteVector)> vectors_;
};

// As text.find() of two bytes, but quick even where the first is frequent, as in a progress bar.
inline std::size_t find_pair(std::string_view text, char first, char second, std::size_t from) {
  using Window = ByteWindow<32>;
  const char* last = text.data() + text.size();
  for (; text.size() - from > Window::size; from += Window::size) {
    const char* at = text.data() + from;
    if (const std::uint64_t found = Window(at, last, 0).find(first) & Window(at + 1, last, 0).find(second))
      return from + static_cast<std::size_t>(std::countr_zero(found));
  }
  return text.find(std::array{first, second}.data(), from, 2);
}

}  // namespace ada::grammar
