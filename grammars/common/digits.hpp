#pragma once

#include <boost/spirit/home/x3/core/parser.hpp>
#include <boost/spirit/home/x3/support/traits/move_to.hpp>

#include <array>
#include <bit>
#include <charconv>
#include <cstdint>
#include <cstring>

namespace ada::grammar {

struct Digits {
  std::int64_t value = 0;
  int length = 0;
};

constexpr bool is_digit(char c) { return c >= '0' && c <= '9'; }

// An X3 primitive for a whole run of digits that fits int64. It takes eight at a time: times are a third
// of a log's bytes.
struct DigitsParser : boost::spirit::x3::parser<DigitsParser> {
  using attribute_type = Digits;
  static constexpr bool has_attribute = true;

  template <class Context, class RuleContext, class Attribute>
  [[gnu::always_inline]] bool parse(const char*& first, const char* const& last, const Context& /*context*/,
                                    RuleContext& /*rule_context*/, Attribute& attribute) const {
    const char* at = first;
    std::uint64_t value = 0;
    for (;;) {
      const std::uint64_t word = load(at, last) ^ 0x30303030'30303030;
      const std::uint64_t others = (word | (word + 0x76767676'76767676)) & 0x80808080'80808080;
      if (others == 0) {
        value = (value * powers[8]) + value_of(word);
        at += 8;
        continue;
      }
      const int count = std::countr_zero(others) / 8;
      value = (value * powers[static_cast<std::size_t>(count)]) + value_of(word << (56 - 8 * count) << 8);
      at += count;
      break;
    }
    Digits digits{static_cast<std::int64_t>(value), static_cast<int>(at - first)};
    if (digits.length == 0 || digits.length > 19 || digits.value < 0) [[unlikely]] {
      if (at == first || std::from_chars(first, at, digits.value).ec != std::errc{}) return false;
    }
    boost::spirit::x3::traits::move_to(digits, attribute);
    first = at;
    return true;
  }

 private:
  static constexpr std::array<std::uint64_t, 9> powers{1,       10,        100,        1'000,      10'000,
                                                       100'000, 1'000'000, 10'000'000, 100'000'000};

  // Bytes past the end read as 0, which is no digit.
  static std::uint64_t load(const char* at, const char* last) {
    std::uint64_t word = 0;
    if (last - at >= 8) [[likely]] {
      std::memcpy(&word, at, 8);
    } else {
      for (int shift = 0; at != last; shift += 8)
        word |= std::uint64_t{static_cast<unsigned char>(*at++)} << shift;
    }
    return word;
  }

  // Adds up neighbouring digits, then pairs, then fours.
  static std::uint64_t value_of(std::uint64_t digits) {
    const std::uint64_t twos = ((digits * 10) + (digits >> 8)) & 0x00FF00FF'00FF00FF;
    const std::uint64_t fours = ((twos * 100) + (twos >> 16)) & 0x0000FFFF'0000FFFF;
    return ((fours * 10'000) + (fours >> 32)) & 0xFFFFFFFF;
  }
};

inline constexpr DigitsParser digits{};

}  // namespace ada::grammar
