#include "grammars/ge/log.hpp"

#include <fmt/core.h>

#include "tests/support/support.hpp"

namespace ada::test {
namespace {

constexpr std::string_view stamp = "1700000000000000000 7 ";

std::string line_of(std::string_view before, std::string_view rest) {
  return fmt::format("{}{}{}\n", before, stamp, rest);
}

// Each item as "mark", or "mark key" for a record.
Strings items(const std::string& text) {
  constexpr std::array marks{"start", "end",   "instant", "header",  "overflow",
                             "done",  "signs", "piece",   "too_long"};
  SharedNames keys;
  ge::Parsed parsed;
  ge::parse({text}, keys, parsed);
  Strings found;
  for (const ge::Record& record : parsed.records) {
    if (record.mark == ge::Mark::signs) {
      if (record.signs.is_damaged(true))
        found.emplace_back(record.signs.is_damaged(false) ? "damaged" : "damaged_if_strict");
      continue;
    }
    found.emplace_back(marks.at(static_cast<std::size_t>(record.mark)));
    if (record.mark <= ge::Mark::instant) found.back().append(" ").append(keys.text(record.key));
  }
  return found;
}

}  // namespace

TEST_CASE("a record is the same alone on its line and among other text") {
  for (const std::string key : {"[Add] [Tiling]", "[a b[0]] UNKNOWN(3)", "UNKNOWN(-1) []", "[\xE5] [\xFF]"}) {
    CHECK(items(line_of("", key + " Start")) == Strings{"start " + key});
    CHECK(items(line_of("\x1b[0m50%|", key + " End\r 60%")) == Strings{"end " + key});
    CHECK(items(line_of("", key + " \r")) == Strings{"instant " + key});
  }
}

TEST_CASE("each item is found at every place in a line of other text") {
  for (const Strings& item : Rows{{"1700000000000000000 7 [A] [B] End", "end [A] [B]"},
                                  {"Profiling dump end", "done"},
                                  {"Profiler version: 1.0, dump start, records num: 2", "header"},
                                  {"Too many records(9), the records after 5 will be dropped", "overflow"}}) {
    for (std::size_t before = 0; before < 70; ++before)
      CHECK(items(std::string(before, '#') + item[0] + '\n') == Strings{item[1]});
  }
}

TEST_CASE("what only looks like a record is damaged") {
  for (const auto* rest :
       {"[A] [B] Started", "[A] [B C] End", "[A] 2 [C] [B] End", "[A] [B", "[A]  [B] End"}) {
    CHECK(items(line_of("", rest)) == Strings{"damaged"});
  }
  CHECK(items("9223372036854775808 7 [A] [B] End\n") == Strings{"damaged"});
  CHECK(items("9223372036854775807 7 [A] [B] End\n") == Strings{"end [A] [B]"});
  CHECK(items("0900 7 [A] [B] End\n") == Strings{"damaged_if_strict", "end [A] [B]"});
  CHECK(items(line_of("", "[A] [Profiling dump end")) == Strings{"damaged", "done"});
  CHECK(items("[INFO] Epoch 1 1 [done]\nThe End\n").empty());
}

TEST_CASE("a long line is cut between records, and the rest keeps its rank") {
  std::string line = "[rank5]:";
  while (line.size() < 300'000) line += fmt::format("{}[Add] [Tiling] Start\r", stamp);
  const Cut cut = ge::cut(line, Flow::running);
  REQUIRE(cut.length > 200'000);
  CHECK(items(line.substr(0, cut.length)).size() + items(line.substr(cut.length)).size() ==
        items(line).size());
  CHECK(ge::leading_label(cut.repeat).stream == 5);
}

TEST_CASE("a long line is never cut in a tag, and the rest keeps the stream of the last one") {
  const std::string tags = "Sat Dec 26 05:17:03 2026[1,4]<stdout>:aSat Dec 26 05:17:03 2026[1,7]<stderr>:b";
  std::string line;
  while (line.size() < 200'000) line += tags;
  for (std::size_t shorter = 0; shorter < tags.size(); ++shorter) {
    const Cut cut = ge::cut(std::string_view(line).substr(0, line.size() - shorter), Flow::running);
    const std::string_view block = std::string_view(line).substr(0, cut.length);
    REQUIRE((block.ends_with(">:") || block.ends_with(">:a") || block.ends_with(">:b")));
    CHECK(ge::leading_label(cut.repeat).stream ==
          (block.rfind("out") > block.rfind("err") ? 4 : ge::first_stderr + 7));
  }
}

TEST_CASE("an end marker goes out without its newline once the writer pauses") {
  CHECK(ge::cut("a\nProfiling dump end", Flow::running).length == 2);
  CHECK(ge::cut("a\nProfiling dump end", Flow::paused).length == 20);
  CHECK(ge::cut("a\nProfiling dump e", Flow::paused).length == 2);
}

TEST_CASE("keys split into op, owner and event") {
  CHECK(ge::split_key("[A b_in_12] [T]").owner == "[A b");
  CHECK(ge::split_key("[A_in_x] [T]").owner.empty());
  CHECK(ge::split_key("[[]] [T]").op == "[[]]");
  for (const auto* key : {"[] [T]", "UNKNOWN(2) [T]", "[UNKNOWNNAME] [T]", "[UnknownNodeName] [T]"}) {
    CHECK(ge::split_key(key).op.empty());
  }
}

}  // namespace ada::test
