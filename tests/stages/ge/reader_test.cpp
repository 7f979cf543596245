#include "stages/ge/reader.hpp"

#include <algorithm>
#include <random>

#include "core/model/error.hpp"
#include "core/model/limits.hpp"
#include "tests/stages/ge/log_reading.hpp"

namespace ada::test {
namespace {

GeLog one_span(Nanos length) { return GeLog().span("Add", "Tiling", 0, length); }

// What mpirun prints for a chunk that it has read: a tag in front, and after each newline but a final one.
std::string tagged_chunk(const std::string& tag, std::string_view chunk) {
  std::string text = tag;
  for (std::size_t i = 0; i < chunk.size(); ++i) {
    text += chunk[i];
    if (chunk[i] == '\n' && i + 1 < chunk.size()) text += tag;
  }
  return text;
}

// Reads the streams in turns, in chunks of random length. Each is a tag and its text.
std::string as_mpirun_prints(Rows streams, std::size_t longest_chunk, std::mt19937& random) {
  std::string log;
  while (!streams.empty()) {
    Strings& stream = streams[random() % streams.size()];
    const std::size_t length = 1 + (random() % longest_chunk);
    log += tagged_chunk(stream[0], stream[1].substr(0, length));
    stream[1].erase(0, length);
    std::erase_if(streams, [](const Strings& one) { return one[1].empty(); });
  }
  return log;
}

// The text that follows each `tag`, up to the next tag or through a newline.
std::string text_with_tag(const std::string& log, const std::string& tag) {
  std::string text;
  for (std::size_t at = log.find(tag); at != std::string::npos; at = log.find(tag, at)) {
    at += tag.size();
    const std::size_t end = std::min({log.find("Sat Dec", at), log.find("[1,", at), log.size()});
    text += log.substr(at, end - at);
  }
  return text;
}

void check_at_any_block_size(const std::string& log, const Strings& dumps, const std::string& other_text) {
  for (const std::size_t size : {1U, 7U, 100U, 1U << 20}) {
    CAPTURE(size);
    const LogReading reading(log, size);
    CHECK(reading.dumps == dumps);
    CHECK(reading.other_text == other_text);
  }
}

}  // namespace

TEST_CASE("wherever mpirun's tags fall, each rank keeps all its records and all its own text") {
  std::mt19937 random(1);
  const std::string bar = "\r 5%|# |\r 9%|## |\n";
  const auto two_spans = [](Nanos length) { return one_span(length).span("a b", "Tiling", 900, 907).dump(); };
  for (std::size_t round = 0; round < 120; ++round) {
    const std::string time_stamp = round % 2 == 0 ? "" : "Sat Dec 26 05:17:03 2026";
    const Strings tags{
        time_stamp + "[1,0]<stdout>:", time_stamp + "[1,1]<stdout>:", time_stamp + "[1,0]<stderr>:"};
    const std::string log = as_mpirun_prints({{tags[0], "loss 0.5\n" + two_spans(10) + "12 left\n\nProfit\n"},
                                              {tags[1], two_spans(20) + "done"},
                                              {tags[2], bar + "[B] End\n"}},
                                             1 + (2 * round), random);
    CAPTURE(log);
    LogReading reading(log, 1 + (random() % 300), round % 3 == 0 ? Flow::paused : Flow::running);
    std::ranges::sort(reading.dumps);
    CHECK(reading.dumps == Strings{"rank 0: [Add] 10, [a b] 7", "rank 1: [Add] 20, [a b] 7"});
    CHECK(reading.dumps_before_the_end == 2);
    CHECK(text_with_tag(reading.other_text, tags[0]) == "loss 0.5\n12 left\n\nProfit\n");
    CHECK(text_with_tag(reading.other_text, tags[1]) == "done");
    CHECK(text_with_tag(reading.other_text, tags[2]) == bar + "[B] End\n");
  }
}

TEST_CASE("the job's own text passes byte for byte, with its tags where they fell") {
  const std::string text =
      "starting\n[1,0]<stdout>:epo[1,1]<stderr>:\r 5%[1,0]<stdout>:ch 1\n[1,1]<stderr>:\r 9%[1,1]<stdout>:\n"
      "web | [1,0]<stdout>:a\nweb | [1,0]<stdout>:b\n[1,0]<stdout>:c\n[1,0]<stdout>:d\n[1,1]<stderr>:!";
  check_at_any_block_size(text, {}, text);
}

TEST_CASE("a line of GE's takes its label and time stamp with it, but no other text") {
  const std::string log = labelled("2026-01-05 10:00:00,123 [rank1]: ", one_span(5).dump()) +
                          labelled("(W pid=1) ", one_span(6).dump()) + "saving [rank2]:" + GeLog::header(0) +
                          "saved [1,2]<stdout>:Profiling dump end\n";
  check_at_any_block_size(log, {"rank 1: [Add] 5", "W pid=1: [Add] 6", "rank 2:"},
                          "saving [rank2]:\nsaved \n");
}

TEST_CASE("a line that a rank never ends is counted as damaged, at its place") {
  const std::string log = labelled("[1,0]<stdout>:", GeLog::header(3) + one_span(5).records()) +
                          "[1,0]<stdout>:1700000000000000000 1 [Ad[1,1]<stdout>:killed\nmpirun: exiting\n";
  CHECK(LogReading(log).dumps ==
        Strings{"rank 0: [Add] 5; damaged_lines 1 at 4; missing_records 1 at 1; no_end_marker 1 at 1"});
}

TEST_CASE("a rank's standard error has dumps of its own") {
  const std::string log = "[1,0]<stdout>:" + GeLog::header(2) +
                          labelled("[1,0]<stderr>:", one_span(6).dump()) +
                          labelled("[1,0]<stdout>:", one_span(5).records() + "Profiling dump end\n");
  check_at_any_block_size(log, {"rank 0: [Add] 6", "rank 0: [Add] 5"}, "");
  CHECK(LogReading(log).overtaken == std::vector<std::size_t>{1, 0});
}

TEST_CASE("a dump says how many that opened before it are still open") {
  std::string log;
  for (const auto* label : {"(A pid=1) ", "[rank0]:", "", "(B pid=2) ", "(C pid=3) "})
    log += label + GeLog::header(0);
  for (const auto* label : {"(B pid=2) ", "[rank0]:", "(A pid=1) "})
    log += labelled(label, GeLog::end_marker);
  const LogReading reading(log);
  CHECK(reading.dumps == Strings{"B pid=2:", "rank 0:", "A pid=1:", ":; no_end_marker 1 at 3",
                                 "C pid=3:; no_end_marker 1 at 5"});
  CHECK(reading.overtaken == std::vector<std::size_t>{2, 0, 0, 0, 0});
}

TEST_CASE("a tagged line of any length is read without being held") {
  GeLog spans;
  for (Nanos i = 0; i < 4000; ++i) spans.span("Add", "Tiling", 10 * i, (10 * i) + 3);
  std::string one_line = spans.dump();
  std::ranges::replace(one_line, '\n', ';');
  std::mt19937 random(1);
  const std::string log =
      as_mpirun_prints({{"[1,0]<stdout>:", one_line}, {"[1,1]<stdout>:", one_line}}, 4096, random);
  const std::string want = LogReading(spans.dump()).dumps.at(0);
  for (const std::size_t size : {5000U, 1U << 20}) {
    LogReading reading(log, size);
    std::ranges::sort(reading.dumps);
    CHECK((reading.dumps == Strings{"rank 0" + want, "rank 1" + want}));
  }
}

TEST_CASE("the lines that ranks leave unfinished are limited") {
  std::string log;
  for (std::size_t rank = 0; log.size() < limits::unfinished_lines.most + 200'000; ++rank)
    log += fmt::format("[{0}]<stdout>:{1}[{0}]<stderr>:\n", rank, std::string(100'000, 'x'));
  CHECK_THROWS_AS(LogReading{log}, ContentError);
}

}  // namespace ada::test
