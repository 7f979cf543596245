#pragma once

#include <boost/spirit/home/x3/core/parser.hpp>
#include <boost/spirit/home/x3/support/traits/move_to.hpp>

#include <array>
#include <bit>
#include <charconv>
#include <cstdint>
#include <cstring>
#include <string_view>

namespace ada::grammar {

struct Digits {
  std::int64_t value = 0;
  int length = 0;
};

constexpr bool is_digit(char c) { return c >= '0' && c <= '9'; }

inline constexpr std::array<std::uint64_t, 9> powers_of_ten{
    1, 10, 100, 1'000, 10'000, 100'000, 1'000'000, 10'000'000, 100'000'000};

// Eight bytes of text, the first in the lowest place, read as digits all at once.
class EightDigits {
 public:
  // Bytes past the end read as 0, which is no digit.
  EightDigits(const char* at, const char* last) {
    if (last - at >= 8) [[likely]] {
      std::memcpy(&bytes_, at, 8);
    } else {
      bytes_ = few_bytes(at, last - at);
    }
    bytes_ ^= 0x30303030'30303030;
  }

  // The lowest set bit lies in the first byte that is no digit; 0 if all are digits.
  [[nodiscard]] std::uint64_t non_digits() const {
    return (bytes_ | (bytes_ + 0x76767676'76767676)) & 0x80808080'80808080;
  }

  [[nodiscard]] std::uint64_t value() const { return value_of(bytes_); }
  // `count` is at most 7.
  [[nodiscard]] std::uint64_t value_of_first(int count) const {
    return value_of(bytes_ << (56 - 8 * count) << 8);
  }

 private:
  // Loads that may overlap stand in for a loop, whose length would be hard to predict.
  static std::uint64_t few_bytes(const char* at, std::ptrdiff_t count) {
    const auto placed = [at](std::ptrdiff_t offset, auto part) {
      std::memcpy(&part, at + offset, sizeof part);
      return std::uint64_t{part} << (8 * offset);
    };
    if (count >= 4) return placed(0, std::uint32_t{}) | placed(count - 4, std::uint32_t{});
    if (count == 0) return 0;
    return placed(0, std::uint8_t{}) | placed(count / 2, std::uint8_t{}) | placed(count - 1, std::uint8_t{});
  }

  // Each multiplication joins neighbours: digits into pairs, pairs into fours, and fours into the eight.
  static std::uint64_t value_of(std::uint64_t digits) {
    const std::uint64_t twos = ((digits * (1 + (10 << 8))) >> 8) & 0x00FF00FF'00FF00FF;
    const std::uint64_t fours = ((twos * (1 + (100 << 16))) >> 16) & 0x0000FFFF'0000FFFF;
    return (fours * (1 + (std::uint64_t{10'000} << 32))) >> 32;
  }

  std::uint64_t bytes_ = 0;
};

// An X3 primitive for a whole run of digits that fits int64.
struct DigitsParser : boost::spirit::x3::parser<DigitsParser> {
  using attribute_type = Digits;
  static constexpr bool has_attribute = true;

  template <class Context, class RuleContext, class Attribute>
  [[gnu::always_inline]] bool parse(const char*& first, const char* const& last, const Context& /*context*/,
                                    RuleContext& /*rule_context*/, Attribute& attribute) const {
    const EightDigits word(first, last);
    Digits digits;
    if (word.non_digits() != 0) [[likely]] {
      digits.length = std::countr_zero(word.non_digits()) / 8;
      if (digits.length == 0) return false;
      digits.value = static_cast<std::int64_t>(word.value_of_first(digits.length));
    } else if (!parse_long(first, last, digits)) {
      return false;
    }
    boost::spirit::x3::traits::move_to(digits, attribute);
    first += digits.length;
    return true;
  }

 private:
  [[gnu::always_inline]] static bool parse_long(const char* first, const char* last, Digits& digits) {
    const char* at = first;
    std::uint64_t value = 0;
    EightDigits word(at, last);
    for (; word.non_digits() == 0; word = EightDigits(at += 8, last))
      value = (value * powers_of_ten[8]) + word.value();
    const int count = std::countr_zero(word.non_digits()) / 8;
    value = (value * powers_of_ten[static_cast<std::size_t>(count)]) + word.value_of_first(count);
    digits = {static_cast<std::int64_t>(value), static_cast<int>(at - first) + count};
    // Only a number with leading zeros can be longer than 19 digits and still fit.
    return (digits.length <= 19 && digits.value >= 0) ||
           std::from_chars(first, at + count, digits.value).ec == std::errc{};
  }
};

inline constexpr DigitsParser digits{};

// A number as profilers write it: digits, and perhaps a point and up to seven more. Readers try this before
// their full grammars, which cost more to build than this takes to run.
struct UsualNumber {
  std::int64_t whole = 0;
  Digits decimals;

  // Returns whether all of `text` is such a number.
  [[gnu::always_inline]] bool read(std::string_view text) {
    using boost::spirit::x3::unused;
    const char* at = text.data();
    const char* const last = at + text.size();
    Digits before_point;
    if (!digits.parse(at, last, unused, unused, before_point)) return false;
    whole = before_point.value;
    if (at == last) return true;
    if (*at++ != '.') return false;
    return last - at < 8 && digits.parse(at, last, unused, unused, decimals) && at == last;
  }

  [[nodiscard]] std::int64_t scale() const {
    return static_cast<std::int64_t>(powers_of_ten[static_cast<std::size_t>(decimals.length)]);
  }
  // Further decimals are cut off. `whole` must leave room.
  [[nodiscard]] std::int64_t thousandths() const {
    const std::uint64_t ten_millionths = static_cast<std::uint64_t>(decimals.value) *
                                         powers_of_ten[static_cast<std::size_t>(7 - decimals.length)];
    return (whole * 1000) + static_cast<std::int64_t>(ten_millionths / 10'000);
  }
};

// An X3 primitive for the next 19 digits, as many as a time in nanoseconds since 1970 has, whatever follows
// them. Such times are a third of a log's bytes, and their first eleven digits change only ten times a
// second, so it remembers those.
struct NineteenDigitsParser : boost::spirit::x3::parser<NineteenDigitsParser> {
  using attribute_type = Digits;
  static constexpr bool has_attribute = true;

  struct Memory {
    std::array<char, 11> text{'0', '0', '0', '0', '0', '0', '0', '0', '0', '0', '0'};
    std::uint64_t value = 0;
  };

  explicit NineteenDigitsParser(Memory& memory) : high_(&memory) {}

  template <class Context, class RuleContext, class Attribute>
  [[gnu::always_inline]] bool parse(const char*& first, const char* const& last, const Context& /*context*/,
                                    RuleContext& /*rule_context*/, Attribute& attribute) const {
    if (last - first < 19) return false;
    if (std::memcmp(first, high_->text.data(), high_->text.size()) != 0) [[unlikely]] {
      const EightDigits top(first, first + 8);
      const EightDigits middle(first + 3, first + 11);
      if ((top.non_digits() | middle.non_digits()) != 0) return false;
      std::memcpy(high_->text.data(), first, high_->text.size());
      high_->value = ((top.value_of_first(3) * 100'000'000) + middle.value()) * 100'000'000;
    }
    const EightDigits low(first + 11, first + 19);
    Digits found{static_cast<std::int64_t>(high_->value + low.value()), 19};
    if (low.non_digits() != 0 || found.value < 0) return false;
    boost::spirit::x3::traits::move_to(found, attribute);
    first += found.length;
    return true;
  }

 private:
  Memory* high_;
};

}  // namespace ada::grammar
