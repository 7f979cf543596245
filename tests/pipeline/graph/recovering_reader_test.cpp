#include "pipeline/graph/recovering_reader.hpp"

#include <algorithm>
#include <new>

#include "tests/support/support.hpp"

namespace ada::test {
namespace {

// Feeds blocks by hand, and keeps what comes out.
struct Recovery {
  void feed(const std::string& text) {
    const auto batch = reader.make_batch();
    reader.parse({text}, *batch);
    reader.take(*batch);
  }

  RecordingHandler noting(const std::string& word) {
    return [this, word](const Recording& dump) {
      events.push_back(word + " " + std::to_string(dump.rank.value_or(-1)));
    };
  }

  Strings events;
  std::string passed;
  SortSpace space{{}};
  Input input = log_input("a.log");
  ReportOptions options;
  RecoveringReader reader{{input,
                           options,
                           space,
                           noting("dump"),
                           {.pass_text = [this](std::string_view text) { passed += text; }}},
                          noting("lost"),
                          [this](const std::exception& /*fault*/) { events.emplace_back("fault"); }};
};

}  // namespace

TEST_CASE("a fault costs the open dumps of all ranks, and their rests are not reported") {
  const std::string span = GeLog().span("Add", "Tiling", 0, 9).records();
  const std::string too_long = GeLog().start(std::string(20'000, 'x'), "Tiling", 0).records();
  const std::string end(GeLog::end_marker);
  Recovery recovery;
  recovery.feed(labelled("[rank1]:", GeLog::header(4) + span) +
                labelled("[rank0]:", GeLog::header(1) + too_long));
  recovery.feed(labelled("[rank0]:", end) + labelled("[rank1]:", span + end + GeLog::header(2) + span + end) +
                "text\n");
  std::ranges::sort(recovery.events);
  CHECK(recovery.events == Strings{"dump 1", "fault", "lost 0", "lost 1"});
  CHECK(recovery.passed.ends_with("text\n"));
  CHECK(recovery.reader.lines() == 14);
  CHECK_FALSE(recovery.reader.has_open_dump());
}

TEST_CASE("any exception gets the log's name and says what was lost") {
  const Error error = lost_dump_error(std::bad_alloc(), "a.log");
  CHECK(std::string(error.what()) == "a.log: out of memory");
  CHECK(contains(error.advice(), "get no reports"));
}

}  // namespace ada::test
