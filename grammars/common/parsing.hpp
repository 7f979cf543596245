#pragma once

#include <boost/spirit/home/x3.hpp>

#include <string_view>

#include "core/text/text.hpp"

// What the grammars share. Only this folder includes it, as Spirit is slow to compile.
namespace ada::grammar {

namespace x3 = boost::spirit::x3;

// X3's own character classes are undefined for bytes above 127.
inline const auto digit = x3::standard::char_('0', '9');
inline const auto bom = x3::lit(byte_order_mark.data());

// An action that stores its parser's attribute.
template <class Value>
auto into(Value& value) {
  return [&value](auto& context) { value = x3::_attr(context); };
}

// What x3::raw has matched, within an action.
template <class Context>
std::string_view matched(const Context& context) {
  return {x3::_attr(context).begin(), x3::_attr(context).end()};
}

template <class Parser>
bool parse_prefix(std::string_view text, const Parser& parser) {
  const char* at = text.data();
  return x3::parse(at, text.data() + text.size(), x3::omit[parser]);
}

template <class Parser>
bool matches(std::string_view text, const Parser& parser) {
  return parse_prefix(text, parser >> x3::eoi);
}

}  // namespace ada::grammar
