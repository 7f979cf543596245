#include "grammars/cpu_ops/calls.hpp"

#include <boost/spirit/home/x3/binary.hpp>

#include <charconv>
#include <cmath>

#include "core/model/limits.hpp"
#include "grammars/common/digits.hpp"
#include "grammars/common/parsing.hpp"

namespace ada::cpu_op {
namespace {

namespace x3 = boost::spirit::x3;
using grammar::bom;
using grammar::digits;
using grammar::matched;
using x3::lit;
using Text = const char*;

// Byte comparisons, as X3's character classes do not take bytes above 127.
const auto blank = lit(' ') | '\t';
const auto line_end = lit('\n') | '\r' | x3::eoi;
const auto gap = blank | line_end;

// X3's own real parser does not round correctly.
struct RealParser : x3::parser<RealParser> {
  using attribute_type = double;
  static constexpr bool has_attribute = true;

  template <class Context, class RuleContext>
  bool parse(Text& first, const Text& last, const Context& /*context*/, RuleContext& /*rule_context*/,
             double& value) const {
    const auto [end, error] = std::from_chars(first, last, value);
    if (error == std::errc{}) first = end;
    return error == std::errc{};
  }
};

// Passes over `full_name;label;` and returns the name, or else stays and returns nothing.
std::string_view parse_head(Text& at, Text last) {
  std::string_view name;
  const auto keep = [&](auto& context) { name = matched(context); };
  const auto label = lit("HostCpuOps") | "host_cpu_ops";
  const auto head = -bom >> *blank >> x3::raw[+(x3::byte_ - ';' - line_end)][keep] >> ';' >> label >> ';';
  return x3::parse(at, last, x3::omit[head]) ? name : std::string_view();
}

// Whether the duration is one that a span can have.
bool set_end(Call& call) {
  const double nanos = call.milliseconds * millisecond;
  if (std::isnan(nanos) || nanos < 0 || nanos >= static_cast<double>(forever) / 2) return false;
  return !__builtin_add_overflow(call.start, std::llround(nanos), &call.end);
}

void parse_calls(Text& at, Text last, Line& line, std::vector<Call>& runs) {
  Call call;
  const auto start = digits[([&](auto& context) { call = {.start = x3::_attr(context).value}; })];
  const auto duration = RealParser{}[grammar::into(call.milliseconds)];
  // With a leading zero, it would be the decimals of a duration that has a decimal comma.
  const auto thread =
      !('0' >> digits) >> digits[([&](auto& context) { call.thread = x3::_attr(context).value; })];
  const auto keep = x3::eps[([&](auto& context) {
    x3::_pass(context) = set_end(call);
    if (x3::_pass(context)) runs.push_back(call);
  })];
  const auto whole = start >> ',' >> duration >> -(',' >> thread) >> &gap >> keep;
  const auto damaged = x3::omit[+(x3::byte_ - gap)][([&](auto& /*context*/) { ++line.damaged_runs; })];

  const std::size_t before = runs.size();
  x3::parse(at, last, x3::omit[*(blank | whole | damaged)]);
  line.runs = runs.size() - before;
}

}  // namespace

void parse(std::string_view text, Parsed& parsed) {
  parsed.lines.clear();
  parsed.runs.clear();
  parsed.newlines = 0;
  const auto newline = lit('\n')[([&](auto& /*context*/) { ++parsed.newlines; })];
  const Text last = text.data() + text.size();
  for (Text at = text.data(); x3::parse(at, last, *(blank | newline | '\r' | bom) >> !x3::eoi);) {
    Line& line = parsed.lines.emplace_back(Line{.name = parse_head(at, last), .number = parsed.newlines});
    if (line.name.empty()) {
      x3::parse(at, last, x3::omit[*(x3::byte_ - line_end)]);
    } else {
      parse_calls(at, last, line, parsed.runs);
    }
  }
}

Cut cut(std::string_view pending) {
  if (const std::size_t end = pending.find_last_of("\r\n"); end != std::string_view::npos)
    return {.length = end + 1};
  Text at = pending.data();
  const bool has_head = !parse_head(at, pending.data() + pending.size()).empty();
  const std::string_view head(pending.data(), at);
  const std::size_t space = pending.find_last_of(" \t");
  if (has_head && space != std::string_view::npos && space >= head.size())
    return {.length = space + 1, .repeat = std::string(head)};
  limits::row_length.check(pending.size());
  return {};
}

bool begins_with_operator(std::string_view text) {
  Text at = text.data();
  return !parse_head(at, text.data() + text.size()).empty();
}

std::string_view short_name(std::string_view full_name) { return full_name.substr(full_name.rfind('/') + 1); }

std::string_view type_name(std::string_view full_name) {
  const std::string_view name = short_name(full_name);
  return name.substr(0, name.rfind('-'));
}

}  // namespace ada::cpu_op
