#include <algorithm>
#include <charconv>
#include <cmath>

#include "grammars/common/csv.hpp"
#include "grammars/common/digits.hpp"
#include "grammars/common/parsing.hpp"

namespace ada::csv {
namespace {

namespace x3 = boost::spirit::x3;
using grammar::digit;
using grammar::matched;
using grammar::matches;
using x3::lit;

const auto mark = lit('.') | ',';
const auto sign = lit('-') | '+';
const auto first_group = !lit('0') >> digit >> -digit >> -digit;
const auto group = digit >> digit >> digit >> !digit;

// The number without its thousands marks, or nothing if it has none.
std::optional<std::string> ungrouped(std::string_view text) {
  std::string plain(text.starts_with('-') ? "-" : "");
  const auto append = [&](auto& context) { plain.append(matched(context)); };
  const auto kept = [&](const auto& parser) { return x3::raw[parser][append]; };
  const auto grouped_by = [&](const auto& gap, const auto& point) {
    return &(+(gap >> group) >> -(point >> +digit) >> x3::eoi) >> +(gap >> kept(group)) >>
           kept(-(point >> +digit));
  };
  const auto space = lit(' ') | '\'' | "\u00A0" | "\u202F";
  const auto groups =
      grouped_by(lit(','), lit('.')) | grouped_by(lit('.'), lit(',')) | grouped_by(space, mark);
  if (!matches(text, -sign >> kept(first_group) >> groups)) return std::nullopt;
  return plain;
}

struct Decimal {
  bool is_negative = false;
  std::int64_t whole = 0;
  std::string_view decimals;
};

std::optional<Decimal> parse_decimal(std::string_view text) {
  Decimal number;
  const auto minus = lit('-')[([&](auto& /*context*/) { number.is_negative = true; })];
  const auto whole = grammar::digits[([&](auto& context) { number.whole = x3::_attr(context).value; })];
  const auto decimals = x3::raw[*digit][([&](auto& context) { number.decimals = matched(context); })];
  if (!matches(text, -(minus | '+') >> (whole | &(mark >> digit)) >> -(mark >> decimals)))
    return std::nullopt;
  return number;
}

std::optional<Nanos> plain_micros(std::string_view text) {
  const std::optional<Decimal> number = parse_decimal(text);
  if (!number || number->whole >= forever / microsecond) return std::nullopt;
  Nanos time = number->whole;
  for (std::size_t i = 0; i < 3; ++i)
    time = (time * 10) + (i < number->decimals.size() ? number->decimals[i] - '0' : 0);
  return number->is_negative ? -time : time;
}

std::optional<std::int64_t> plain_integer(std::string_view text) {
  const std::optional<Decimal> number = parse_decimal(text);
  if (!number || number->decimals.find_first_not_of('0') != std::string_view::npos) return std::nullopt;
  return number->is_negative ? -number->whole : number->whole;
}

// X3's own real parser does not round correctly.
std::optional<double> plain_real(std::string_view text) {
  if (text.starts_with('+')) text.remove_prefix(1);
  double value = 0;
  const char* last = text.data() + text.size();
  const auto [end, error] = std::from_chars(text.data(), last, value);
  if (end == last) return error == std::errc{} && std::isfinite(value) ? std::optional(value) : std::nullopt;
  if (*end != ',') return std::nullopt;
  std::string with_point(text);
  std::ranges::replace(with_point, ',', '.');
  const char* copy_last = with_point.data() + with_point.size();
  const auto copy = std::from_chars(with_point.data(), copy_last, value);
  return copy.ptr == copy_last && copy.ec == std::errc{} ? std::optional(value) : std::nullopt;
}

struct Scientific {
  std::string_view sign;
  std::string digits;  // the decimal mark stands after the first
  int exponent = 0;

  // Otherwise a spreadsheet may have dropped digits before the decimal mark.
  [[nodiscard]] bool reaches_units() const { return exponent < std::ssize(digits); }
};

std::optional<Scientific> parse_scientific(std::string_view text) {
  Scientific number;
  const auto signed_by = x3::raw[-sign][([&](auto& context) { number.sign = matched(context); })];
  const auto kept = [&](const auto& parser) {
    return x3::raw[parser][([&](auto& context) { number.digits.append(matched(context)); })];
  };
  const auto exponent = x3::short_[([&](auto& context) { number.exponent = x3::_attr(context); })];
  if (!matches(text, signed_by >> kept(digit) >> -(mark >> kept(+digit)) >> (lit('E') | 'e') >> exponent))
    return std::nullopt;
  return number;
}

// 4.00E+02 as 400. Nothing if the text has no exponent, or is rounded.
std::optional<std::string> without_exponent(std::string_view text) {
  std::optional<Scientific> number = parse_scientific(text);
  if (!number || !number->reaches_units()) return std::nullopt;
  if (number->exponent < 0) number->digits.insert(0, static_cast<std::size_t>(-number->exponent), '0');
  number->digits.insert(static_cast<std::size_t>(std::max(number->exponent, 0)) + 1, 1, '.');
  return std::string(number->sign) + number->digits;
}

template <auto ParsePlain>
[[gnu::noinline]] auto parse_number(std::string_view cell) {
  const std::string_view text = trimmed(cell);
  auto value = ParsePlain(text);
  if (value || text.size() < std::size("1e0") - 1) return value;
  std::optional<std::string> plain = ungrouped(text);
  if (!plain) plain = without_exponent(text);
  return plain ? ParsePlain(*plain) : value;
}

[[gnu::noinline]] bool has_one_comma_group(std::string_view text) {
  return matches(text, -sign >> first_group >> ',' >> group);
}

}  // namespace

bool same_name(std::string_view a, std::string_view b) {
  const auto folded = [](char c) { return c == '_' ? ' ' : c; };
  const auto plain = [&](char c) { return c >= 'A' && c <= 'Z' ? c - 'A' + 'a' : folded(c); };
  return std::ranges::equal(trimmed(a), trimmed(b), {}, plain, plain);
}

std::string_view unguarded(std::string_view cell) {
  return cell.starts_with('\'') && is_formula(cell.substr(1)) ? cell.substr(1) : cell;
}

[[gnu::flatten]] Nanos parse_usual_micros(std::string_view cell) {
  grammar::UsualNumber number;
  return number.read(trimmed(cell)) && number.whole < forever / microsecond ? number.thousandths() : -1;
}

std::optional<Nanos> parse_micros(std::string_view cell) {
  if (const Nanos time = parse_usual_micros(cell); time >= 0) return time;
  return parse_number<plain_micros>(cell);
}

std::optional<std::int64_t> parse_integer(std::string_view cell) { return parse_number<plain_integer>(cell); }

[[gnu::flatten]] std::optional<double> parse_real(std::string_view cell) {
  // Most of a kernel table's numbers are ratios, written as 0.123.
  if (cell.size() == 5 && cell.starts_with("0.") && std::ranges::all_of(cell.substr(2), grammar::is_digit))
    return (((cell[2] - '0') * 100) + ((cell[3] - '0') * 10) + (cell[4] - '0')) / 1000.0;
  // Up to 15 digits and their scale are both exact as doubles, so one division rounds correctly.
  if (grammar::UsualNumber number; number.read(cell) && number.whole < 100'000'000) {
    return static_cast<double>((number.whole * number.scale()) + number.decimals.value) /
           static_cast<double>(number.scale());
  }
  return parse_number<plain_real>(cell);
}

bool is_rounded(std::string_view cell) {
  const std::optional<Scientific> number = parse_scientific(trimmed(cell));
  return number && !number->reaches_units();
}

bool is_ambiguous(std::string_view cell, char separator) {
  const std::string_view text = trimmed(cell);
  return separator == ',' && text.size() > 4 && text[text.size() - 4] == ',' && has_one_comma_group(text);
}

}  // namespace ada::csv
