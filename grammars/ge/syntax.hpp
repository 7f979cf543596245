#pragma once

#include <algorithm>
#include <array>
#include <cstring>
#include <string_view>

#include "core/model/limits.hpp"
#include "grammars/common/digits.hpp"
#include "grammars/common/parsing.hpp"
#include "grammars/ge/log.hpp"

// The syntax of what GE prints. labels.cpp has that of the labels which launchers add.
namespace ada::ge::syntax {

namespace x3 = boost::spirit::x3;
using grammar::digit;
using grammar::digits;
using grammar::matched;
using x3::lit;

inline constexpr int full_time_length = 19;
inline constexpr std::string_view start_word = " Start";
inline constexpr std::string_view end_word = " End";
inline constexpr std::string_view end_marker_text = "Profiling dump end";
inline constexpr std::string_view header_text = "Profiler version: ";
inline constexpr std::string_view header_prefix = "Executor";
inline constexpr std::string_view overflow_text = "Too many records(";

inline const auto letter = x3::standard::char_('a', 'z') | x3::standard::char_('A', 'Z');
inline const auto any_byte = x3::standard::char_;

// `[text]`, which ends at the first "] ". The search is bounded so that a line of many '[' stays linear.
struct BracketedOp : x3::parser<BracketedOp> {
  using attribute_type = x3::unused_type;
  static constexpr bool has_attribute = false;

  template <class... Unused>
  bool parse(const char*& first, const char* const& last, const Unused&... /*unused*/) const {
    const auto text = std::string_view(first, last).substr(0, limits::name_length.most + 1);
    const std::size_t close = text.starts_with('[') ? text.find("] ") : std::string_view::npos;
    if (close == std::string_view::npos) return false;
    first += close + 1;
    return true;
  }
};

inline const auto unknown = lit("UNKNOWN(") >> -lit('-') >> x3::omit[x3::repeat(1, 20)[digit]] >> ')';
inline const auto op = BracketedOp{} | unknown;
inline const auto event_byte = ~x3::standard::char_(" []");
inline const auto longest_name = static_cast<int>(limits::name_length.most);
inline const auto event = ('[' >> x3::omit[x3::repeat(0, longest_name - 2)[event_byte]] >> ']') | unknown;
inline const auto key = op >> ' ' >> event;

inline const auto start_or_end = lit(start_word.data() + 1) | lit(end_word.data() + 1);
inline const auto nameless = (lit("UNKNOWN") | "[UNKNOWN") | ((lit("[]") | "[UnknownNodeName]") >> x3::eoi);
inline const auto input_suffix = lit("_in_") >> +digit >> ']' >> x3::eoi;

// One of the two signs of a damaged line. The other is a full time before a bracket.
inline const auto stray_mark = ']' >> +lit(' ') >> start_or_end;

inline auto set_mark(Record& record, Mark mark) {
  return [&record, mark](auto& /*context*/) { record.mark = mark; };
}

inline auto set_count(Record& record, Mark mark) {
  return [&record, mark](auto& context) {
    record.time = x3::_attr(context).value;
    record.mark = mark;
  };
}

// `time thread `. The fast path takes only a NineteenDigitsParser for the time.
auto stamp(Record& record, const auto& time_digits) {
  const auto time = [&record](auto& context) {
    record.time = x3::_attr(context).value;
    record.full_time = x3::_attr(context).length >= full_time_length;
  };
  const auto thread = [&record](auto& context) { record.thread = x3::_attr(context).value; };
  return time_digits[time] >> ' ' >> digits[thread] >> ' ';
}

inline auto mark(Record& record) {
  return ((lit(start_word.data())[set_mark(record, Mark::start)] |
           lit(end_word.data())[set_mark(record, Mark::end)]) >>
          !letter) |
         (' ' >> ((unknown >> !letter) | x3::eoi | &lit('\r')))[set_mark(record, Mark::instant)];
}

// The Start or End of mark(), taken off the end of a line. Which of the two comes next is hard to predict,
// so this does not branch on it.
inline bool take_last_mark(std::string_view& line, Mark& mark) {
  constexpr auto tail_of = [](std::string_view word) {
    std::uint64_t tail = 0;
    for (const char c : word) tail = (tail >> 8) | (std::uint64_t{static_cast<unsigned char>(c)} << 56);
    return tail;
  };
  static constexpr std::array<std::uint64_t, 2> tails{tail_of(start_word), tail_of(end_word)};
  static constexpr std::array<std::size_t, 2> sizes{start_word.size(), end_word.size()};
  std::uint64_t tail = 0;
  if (line.size() < sizeof tail) return false;
  std::memcpy(&tail, line.data() + line.size() - sizeof tail, sizeof tail);
  const auto is_end = static_cast<std::size_t>(line.back() == end_word.back());
  static_assert(static_cast<int>(Mark::start) == 0 && static_cast<int>(Mark::end) == 1);
  mark = static_cast<Mark>(is_end);
  line.remove_suffix(sizes[is_end]);
  return (tail ^ tails[is_end]) >> (64 - 8 * sizes[is_end]) == 0;
}

// A record, or one of the lines around a dump, wherever it stands on its line.
inline auto item(Record& record, std::string_view& key_text) {
  const auto keep_key = [&key_text](auto& context) { key_text = matched(context); };
  const auto version = x3::repeat(0, 64)[any_byte - ','];
  const auto header = -lit(header_prefix.data()) >> header_text.data() >> version >>
                      ", dump start, records num: " >> digits[set_count(record, Mark::header)];
  const auto overflow = overflow_text.data() >> digits >> "), the records after " >>
                        digits[set_count(record, Mark::overflow)] >> " will be dropped";
  const auto end_marker = lit(end_marker_text.data())[set_mark(record, Mark::end_marker)];
  const auto is_full = x3::eps[([&record](auto& context) { x3::_pass(context) = record.full_time; })];
  // A name over the limit is refused. Long text with CRs is not a name, but a progress bar after a torn
  // record.
  const auto long_op = '[' >> x3::repeat(longest_name - 1)[any_byte - "] " - '\r'];
  const auto long_event = op >> " [" >> x3::repeat(longest_name - 1)[event_byte - '\r'];
  const auto too_long = (is_full >> (long_op | long_event))[set_mark(record, Mark::name_too_long)];
  return x3::omit[(stamp(record, digits) >> ((x3::raw[key][keep_key] >> mark(record)) | too_long)) | header |
                  overflow | end_marker];
}

// Every item holds one of these two, so the grammar need only be tried there: the space in a stamp(), or the
// first two bytes of a marker. They give 1 or 0 without a branch, so that loops over them are vectorised.
constexpr int joins_stamp(char time, char gap, char thread) {
  return int{grammar::is_digit(time)} & int{gap == ' '} & int{grammar::is_digit(thread)};
}
constexpr int begins_marker(char first, char next) {
  const auto are = [=](std::string_view word) { return int{first == word[0]} & int{next == word[1]}; };
  static_assert(end_marker_text.substr(0, 2) == header_text.substr(0, 2));
  return are(header_text) | are(header_prefix) | are(overflow_text);
}

// Whether an item may begin with this text, or the text with an item.
inline bool may_begin_item(std::string_view text) {
  const auto begins_alike = [text](std::string_view word) {
    return word.starts_with(text) || text.starts_with(word);
  };
  return grammar::parse_prefix(text, +digit >> (x3::eoi | (' ' >> (x3::eoi | digit)))) ||
         std::ranges::any_of(std::array{header_text, header_prefix, overflow_text, end_marker_text},
                             begins_alike);
}

// No item is longer.
inline constexpr std::size_t longest_item = (2 * limits::name_length.most) + 256;

}  // namespace ada::ge::syntax
