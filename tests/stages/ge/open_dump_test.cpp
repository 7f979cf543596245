#include "stages/ge/open_dump.hpp"

#include "tests/stages/ge/log_reading.hpp"

namespace ada::test {
namespace {

// Feeds an OpenDump, and counts the lines.
class FedDump {
 public:
  void header(std::int64_t declared) { dump_.add_header(declared, line_++); }
  void overflow(std::int64_t kept) { dump_.add_overflow(kept); }
  void damaged_line() { dump_.check_line({.has_stray_mark = true}, line_++); }
  bool end_marker() { return dump_.add_end_marker(); }

  void records(const GeLog& log) {
    ge::Parsed parsed;
    ge::parse({log.records()}, keys_.names, parsed);
    dump_.add_records(parsed.records, line_, keys_);
    line_ += parsed.newlines;
  }

  Strings close() {
    Strings dumps;
    dump_.close([&](Recording& dump) { dumps.push_back(describe_dump(dump)); });
    return dumps;
  }

 private:
  SortSpace space_{Budget{}};
  ge::Keys keys_{0};
  ge::OpenDump dump_{space_, std::nullopt};
  std::uint64_t line_ = 1;
};

}  // namespace

TEST_CASE("halves without a partner and spans that run backwards are counted, and make no span") {
  FedDump dump;
  dump.header(6);
  dump.records(GeLog().end("A", "T", 1).span("B", "T", 9, 2).span("C", "T", 2, 9).start("D", "T", 9));
  CHECK(dump.end_marker());
  CHECK(dump.close() ==
        Strings{": [C] 7; unpaired_ends 1 at 2; negative_spans 1 at 4; unpaired_starts 1 at 7"});
}

TEST_CASE("a damaged line tears the spans around it, and no others") {
  FedDump dump;
  dump.records(GeLog().start("A", "T", 0));
  dump.damaged_line();
  dump.records(GeLog().span("B", "T", 1, 3).end("A", "T", 9));
  CHECK(dump.close() == Strings{": [B] 2; damaged_lines 1 at 2; torn_spans 1 at 5; no_end_marker 1 at 1"});
}

TEST_CASE("a second header that gets all its records is a restart") {
  for (const bool overflows : {false, true}) {
    FedDump dump;
    dump.header(4);
    dump.records(GeLog().span("A", "T", 0, 1));
    dump.header(overflows ? 9 : 2);
    if (overflows) dump.overflow(2);
    dump.records(GeLog().span("B", "T", 5, 7));
    CHECK(dump.end_marker());
    CHECK(dump.close() == Strings{": [A] 1; missing_records 2 at 1; no_end_marker 1 at 1",
                                  overflows ? ": [B] 2; missing_records 7 at 4" : ": [B] 2"});
  }
}

TEST_CASE("headers whose records are mixed share one dump, which waits for each one's end marker") {
  FedDump dump;
  dump.header(2);
  dump.header(2);
  dump.records(GeLog().span("A", "T", 0, 1).thread(2).span("B", "T", 5, 7));
  CHECK_FALSE(dump.end_marker());
  CHECK(dump.end_marker());
  CHECK(dump.close() == Strings{": [A] 1, [B] 2; interleaved_dumps 2 at 1"});
}

}  // namespace ada::test
