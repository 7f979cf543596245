#include "grammars/ge/labels.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "grammars/common/byte_window.hpp"
#include "grammars/ge/syntax.hpp"

namespace ada::ge {
namespace labels {
namespace {

namespace x3 = boost::spirit::x3;
using grammar::digit;
using syntax::letter;
using x3::lit;
using x3::repeat;
using x3::standard::char_;

constexpr int longest_rank = 6;  // a longer number before ": " is a time, not a label
constexpr int longest_name = 256;
constexpr std::size_t ctime_length = 24;

// The parsers are built once, and write to the label in their context.
Label& label_in(const auto& context) { return x3::get<Label>(context); }

// Removes what it matches from the text.
bool take(std::string_view& text, const auto& parser, Label& label) {
  const char* at = text.data();
  const char* end = at + text.size();
  if (!parser.parse(at, end, x3::make_context<Label>(label), x3::unused, x3::unused)) return false;
  text = {at, end};
  return true;
}

const auto set_rank = [](auto& context) {
  x3::_pass(context) = x3::_attr(context).length <= longest_rank;
  label_in(context).stream = static_cast<StreamId>(x3::_attr(context).value);
};
const auto set_stderr = [](auto& context) { label_in(context).stream += first_stderr; };
const auto set_tag = [](auto& context) { label_in(context).is_tag = true; };
const auto set_process = [](auto& context) {
  const std::string_view text = grammar::matched(context);
  label_in(context) = {.stream = first_process, .process = text.substr(1, text.size() - 2)};
};

const auto rank = grammar::digits[set_rank];
const auto colour = "\x1b[" >> *(digit | ';') >> 'm';

const auto srun = -grammar::bom >> *(' ' | colour) >> rank >> ": ";
const auto torchrun = '[' >> (lit("rank") | "default") >> rank >> "]:";

// Open MPI 5 names the job `name@1`, and ends its tags with a space.
const auto channel = lit("]<std") >> (lit("out") | (lit("err") | "diag")[set_stderr]) >> ">:";
const auto job_byte = char_ - '[' - ']' - ',' - '@' - '\r';
const auto job = repeat(0, longest_name)[job_byte];
const auto tag = ('[' >> ((-(job >> ',') >> rank >> channel) |
                          (job >> '@' >> job >> ',' >> rank >> channel >> -lit(' '))))[set_tag];

// A name may have parentheses, as in `MapWorker(MapBatches(load))`.
const auto name_byte = char_ - " pid=" - '(' - ')' - '[' - '\r';
const auto process_name = *(name_byte | ('(' >> *(name_byte | ('(' >> *name_byte >> ')')) >> ')'));
const auto address = ", ip=" >> repeat(1, longest_name)[char_ - ')' - ' ' - '\r'];
const auto one_process =
    x3::raw['(' >> (lit("pid=") | (process_name >> " pid=")) >> +digit >> -address >> ')'][set_process];
// Of nested labels, as when vLLM's engine passes on the lines of Ray's workers, the innermost counts.
const auto process = (one_process >> *colour) % (' ' >> *colour >> &lit('('));

const auto two_digits = digit >> digit;
const auto date = repeat(4)[digit] >> repeat(2)[(lit('-') | '/') >> two_digits];
const auto clock = two_digits >> ':' >> two_digits >> ':' >> two_digits;
const auto zone = lit('Z') | ((lit('+') | '-') >> two_digits >> -lit(':') >> two_digits);
const auto iso_time = -(date >> (lit('T') | ' ')) >> clock >> -((lit('.') | ',') >> +digit) >> -zone;
const auto ctime = repeat(2)[repeat(3)[letter] >> ' '] >> (digit | ' ') >> digit >> ' ' >> clock >> ' ' >>
                   repeat(4)[digit];
const auto time_stamp = ((iso_time | ctime) >> !digit) | ('[' >> (iso_time | ctime) >> ']');

const auto replica = (lit('-') | '_') >> +digit >> +lit(' ') >> '|';
const auto compose = repeat(1, longest_name)[(letter | digit | '-' | '_' | '.') - replica] >> replica;
const auto kubernetes = ("[pod/" >> repeat(1, longest_name)[char_ - ']' - ' ' - '\r'] >> ']') | "stdout F";
const auto prefix = colour | grammar::bom | ((time_stamp | compose | kubernetes) >> -lit(' '));

bool take_label(std::string_view& text, Label& label) {
  Label found;
  if (!(text.starts_with('[') && (take(text, torchrun, found) || take(text, tag, found))) &&
      !(text.starts_with('(') && take(text, process, found))) {
    return false;
  }
  label = found;
  return true;
}

// The length of the --timestamp-output stamp that ends the text, or 0.
std::size_t stamp_length(std::string_view text) {
  const std::size_t length = ctime_length + (text.ends_with(']') ? 2 : 0);
  static const auto stamp = ctime | ('[' >> ctime >> ']');
  return text.size() >= length && grammar::matches(text.substr(text.size() - length), stamp) ? length : 0;
}

// Whether an item begins before `end`.
bool has_item_before(std::string_view line, std::size_t end) {
  static const auto record = +digit >> ' ' >> +digit >> ' ' >> syntax::key;
  for (std::size_t at = 0; at < end; ++at) {
    const std::string_view rest = line.substr(at);
    if (grammar::parse_prefix(rest, record) || rest.starts_with(syntax::header_text) ||
        rest.starts_with(syntax::end_marker_text)) {
      return true;
    }
  }
  return false;
}

}  // namespace
}  // namespace labels

Label leading_label(std::string_view line) {
  line = line.substr(0, longest_label);
  std::string_view rest = line;
  Label label;
  if (!labels::take_label(rest, label) && !labels::take(rest, labels::srun, label)) {
    label = {};
    while (labels::take(rest, labels::prefix, label) && !labels::take_label(rest, label)) {
    }
  }
  label.end = line.size() - rest.size();
  return label;
}

Label find_label(std::string_view line) {
  Label label = leading_label(line);
  if (label.stream != unlabelled) return label;
  line = line.substr(0, longest_label);
  for (std::size_t at = label.end; at < line.size() && line[at] != '\r'; ++at) {
    if (line[at] != '[' && line[at] != '(') continue;
    std::string_view rest = line.substr(at);
    Label later;
    if (!labels::take_label(rest, later)) continue;
    if (later.is_tag || labels::has_item_before(line, at)) break;
    later.end = line.size() - rest.size();
    later.follows_other_text = true;
    return later;
  }
  return label;
}

std::string text_of(const Label& label) {
  if (label.stream == unlabelled) return "";
  if (label.stream == first_process) return fmt::format("({})", label.process);
  if (!label.is_tag) return fmt::format("{}: ", label.stream);
  return fmt::format("[{}]<std{}>:", label.stream % first_stderr,
                     label.stream < first_stderr ? "out" : "err");
}

std::optional<Tag> find_tag(std::string_view text) {
  for (std::size_t at = text.find('<'); at != std::string_view::npos;
       at = grammar::find_pair(text, '<', 's', at + 1)) {
    if (!text.substr(at).starts_with("<std")) continue;
    const std::size_t from = at - std::min(at, longest_label / 2);
    const std::size_t bracket = text.substr(from, at - from).rfind('[');
    if (bracket == std::string_view::npos) continue;
    const std::string_view before = text.substr(0, from + bracket);
    std::string_view rest = text.substr(before.size());
    Label label;
    if (!labels::take(rest, labels::tag, label)) continue;
    return Tag{{before.data() + before.size() - labels::stamp_length(before), rest.data()}, label.stream};
  }
  return std::nullopt;
}

}  // namespace ada::ge
