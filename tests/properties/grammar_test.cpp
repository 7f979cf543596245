// The parser's fast paths against the grammar that they stand for.
#include <fmt/core.h>

#include "grammars/ge/piece_joiner.hpp"
#include "grammars/ge/scanner.hpp"
#include "tests/properties/generators.hpp"
#include "tests/support/support.hpp"

namespace ada::test {
namespace {

rc::Gen<std::string> fragments() {
  return rc::gen::elementOf(Strings{"", " ", "7", "x", "[", "]", "] ", "\r", "d", "t", " End", " Start", "(",
                                    ",", "[1,2]<stdout>:", "[rank4]:", "UNKNOWN(3)", "Profiling dump end"});
}

rc::Gen<std::string> labels() {
  return rc::gen::elementOf(Strings{"", "", "3: ", "[rank3]:", "[rank5]:", "[1,3]<stdout>: ", "(W pid=1) ",
                                    "2026-01-05 10:00:00.5 ", "10:00:00 [default3]:", "text "});
}

// A line of GE's, most often with a few bytes changed.
rc::Gen<std::string> near_items() {
  return rc::gen::exec([] {
    std::string line = *labels();
    line += *rc::gen::elementOf(
        Strings{"1700000000000000000 7 [Add] [Tiling] Start", "1700000000000000000 0 [a b] UNKNOWN(3) End",
                "1700000000000000000 12 UNKNOWN(-1) [] End\r", "17 7 [A] [B] End",
                "1700000000000000000 7 [A] [B] ", "ExecutorProfiler version: 2.0, dump start, records num: 8",
                "Profiling dump end", "Profiler version: 1.0, dump start, records num: 2",
                "Too many records(9), the records after 5 will be dropped"});
    const auto below = [](std::size_t end) {
      return *rc::gen::resize(rc::kNominalSize, rc::gen::inRange<std::size_t>(0, end));
    };
    for (std::size_t changes = below(3); changes > 0; --changes) {
      const std::size_t at = below(line.size() + 1);
      const std::size_t lost = below(3);
      line.replace(at, lost, *fragments());
    }
    return line;
  });
}

std::string parsed_with(ge::FastPath fast_path, const std::string& text) {
  SharedNames keys;
  ge::Parsed parsed{.keeps_other_text = true};
  ge::parse({text}, keys, parsed, fast_path);
  ge::PieceJoiner().join(parsed, keys, 1);
  std::string all = parsed.other_text;
  for (const ge::Record& record : parsed.records) {
    all += fmt::format("\n{} {} ", record.line, static_cast<int>(record.mark));
    all += record.stream < ge::first_process
               ? std::to_string(record.stream)
               : parsed.processes.at(static_cast<std::size_t>(record.stream - ge::first_process));
    if (record.mark <= ge::Mark::instant)
      all += fmt::format(" {} {} {} {}", record.time, record.full_time, record.thread, keys.text(record.key));
  }
  return all;
}

// The first item, by trying the grammar at every byte that is not inside a number.
std::string_view first_item(std::string_view text) {
  ge::Record record{};
  std::string_view key;
  const auto item = ge::syntax::item(record, key);
  for (std::size_t at = 0; at < text.size(); ++at) {
    if (at > 0 && grammar::is_digit(text[at - 1]) && grammar::is_digit(text[at])) continue;
    const char* end = text.data() + at;
    if (grammar::x3::parse(end, text.data() + text.size(), item)) return {text.data() + at, end};
  }
  return {};
}

}  // namespace

TEST_CASE("the fast path for plain lines gives what the full grammar gives") {
  check_property(3000, [] {
    // The first line leaves its label among the recent ones.
    const std::string text = *labels() + "1700000000000000000 7 [A] [B] End\n" + *near_items() + '\n';
    RC_ASSERT(parsed_with(ge::FastPath::on, text) == parsed_with(ge::FastPath::off, text));
  });
}

TEST_CASE("take_last_mark takes the Start or End that mark() reads at the end of a line") {
  check_property(2000, [] {
    const std::string line = "12345678" + *near_items() + *fragments();
    const std::size_t space = std::min(line.rfind(' '), line.size());
    ge::Record record{};
    const bool has_mark =
        grammar::matches(line.substr(space), ge::syntax::mark(record)) && record.mark != ge::Mark::instant;
    std::string_view rest = line;
    ge::Mark mark{};
    RC_ASSERT(ge::syntax::take_last_mark(rest, mark) == has_mark);
    RC_ASSERT(!has_mark || (mark == record.mark && rest.size() == space));
  });
}

TEST_CASE("joins_stamp, begins_marker and may_begin_item miss no item") {
  check_property(3000, [] {
    const std::string line = std::string(*rc::gen::inRange<std::size_t>(0, 70), '#') + *near_items();
    const std::string_view item = first_item(line);
    std::string_view rest = line;
    RC_ASSERT(std::string(ge::LineScanner().take_item(rest, line.data() + line.size())) == std::string(item));
    RC_ASSERT(item.empty() || ge::LineScanner::may_hold_item(line));
    for (std::size_t length = 1; length <= item.size(); ++length)
      RC_ASSERT(ge::syntax::may_begin_item(item.substr(0, length)));
  });
}

}  // namespace ada::test
