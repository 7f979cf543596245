#include "grammars/common/quantities.hpp"

#include <boost/algorithm/string/case_conv.hpp>

#include <cmath>

#include "grammars/common/digits.hpp"
#include "grammars/common/parsing.hpp"

namespace ada {
namespace {

namespace x3 = boost::spirit::x3;
using grammar::Digits;
using grammar::digits;
using grammar::into;
using grammar::matches;
using Units = x3::symbols<std::int64_t>;

// A decimal number times its unit, rounded down.
std::optional<std::int64_t> parse_scaled(std::string_view text, const Units& units, std::int64_t unit) {
  Digits whole;
  Digits decimals;
  const auto fraction = '.' >> digits[into(decimals)];
  const auto number = (digits[into(whole)] >> -fraction) | fraction;
  if (!matches(text, number >> -(-x3::lit(' ') >> units[into(unit)])) || decimals.length > 18)
    return std::nullopt;
  if (unit == 0 && (whole.value != 0 || decimals.value != 0)) return std::nullopt;

  __extension__ using Wide = __int128;
  Wide part = Wide{decimals.value} * unit;
  for (int i = 0; i < decimals.length; ++i) part /= 10;
  const Wide value = (Wide{whole.value} * unit) + part;
  return value > forever ? std::nullopt : std::optional(static_cast<std::int64_t>(value));
}

}  // namespace

std::optional<std::int64_t> parse_count(std::string_view text) {
  Digits count;
  return matches(text, digits[into(count)]) ? std::optional(count.value) : std::nullopt;
}

std::optional<Nanos> parse_duration(std::string_view text, Nanos bare_unit) {
  const Units units{{"ns", 1},     {"us", microsecond},  {"µs", microsecond}, {"ms", millisecond},
                    {"s", second}, {"min", 60 * second}, {"m", 60 * second},  {"h", 3600 * second}};
  return parse_scaled(text, units, bare_unit);
}

std::optional<std::int64_t> parse_size(std::string_view text) {
  Units units{{"b", 1}};  // NOLINT(misc-const-correctness): add() changes it through a member
  for (int shift = 10; const char prefix : {'k', 'm', 'g', 't'}) {
    for (const char* suffix : {"", "b", "ib"})
      units.add(prefix + std::string(suffix), std::int64_t{1} << shift);
    shift += 10;
  }
  return parse_scaled(boost::to_lower_copy(std::string(text)), units, 1);
}

std::optional<double> parse_percent(std::string_view text) {
  constexpr std::int64_t scale = 1'000'000'000;
  const std::optional<std::int64_t> scaled = parse_scaled(text, Units{{"%", scale}}, scale);
  return scaled ? std::optional(fraction(*scaled, 100 * scale)) : std::nullopt;
}

}  // namespace ada
