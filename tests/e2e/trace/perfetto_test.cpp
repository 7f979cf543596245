#include "tests/support/perfetto.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <random>

#include "tests/support/log_reports.hpp"
#include "tests/support/support.hpp"

namespace ada::test {
namespace {

constexpr const char* trace_file = "run_trace_0.pftrace";

NativeTrace trace_of(std::string_view log, Strings arguments = {}) {
  arguments.emplace_back("--reporter=perfetto");
  return parse_perfetto(LogReports(log, arguments).bytes(trace_file));
}

// "Thread 1: ..[Add]@[Tiling] 0-5", with two dots for each level, and no end for an instant.
Strings outline(const NativeTrace& trace, Nanos epoch = GeLog::epoch) {
  Strings texts;
  for (const auto& [track, name, start, end, depth, is_instant, category, arguments] : trace.slices) {
    texts.push_back(fmt::format("{}: {}{} {}{}", split(track, '/').back(), std::string(2 * depth, '.'), name,
                                start - epoch, is_instant ? "" : fmt::format("-{}", end - epoch)));
  }
  return texts;
}

TEST_CASE("perfetto: times are exact to the nanosecond, and names are those of the JSON trace") {
  const auto log = GeLog().span("Add", "OpExecute", 1, day + 7).span("", "Tiling", 2, 3).dump();
  CHECK(outline(trace_of(log)) ==
        Strings{"Thread 1: [Add]@[OpExecute] 1-86400000000007", "Thread 1: ..[Tiling] 2-3"});
}

TEST_CASE("perfetto: threads and the device have named tracks in groups") {
  const NativeTrace trace = trace_of(GeLog()
                                         .thread(7)
                                         .span("A", "Tiling", 0, 5)
                                         .thread(8)
                                         .span("B", "Tiling", 1, 6)
                                         .span("B", "Compute", 2, 9)
                                         .dump());
  CHECK(trace.tracks ==
        Strings{"Host CPU", "Host CPU/Thread 7", "Host CPU/Thread 8", "Device", "Device/Compute"});
  CHECK(outline(trace) ==
        Strings{"Thread 7: [A]@[Tiling] 0-5", "Thread 8: [B]@[Tiling] 1-6", "Compute: [B]@[Compute] 2-9"});
}

TEST_CASE("perfetto: instants lie inside the spans around them") {
  CHECK(outline(trace_of(read_file(fixture("instants.log"))), 1'668'242'400 * second) ==
        Strings{"Thread 7: [Add]@[OpExecute] 0-2000", "Thread 7: ..[Add]@[Mark] 5",
                "Thread 7: [Add]@[Mark] 2500"});
}

TEST_CASE("perfetto: a log of instants alone keeps them all") {
  GeLog log;
  for (Nanos time = 0; time < 2500; ++time) log.instant("A", "Mark", time);
  const Strings slices = outline(trace_of(log.dump()));
  REQUIRE(slices.size() == 2500);
  CHECK(slices.back() == "Thread 1: [A]@[Mark] 2499");
}

TEST_CASE("perfetto: a span that partly overlaps another gets a lane") {
  CHECK(outline(trace_of(read_file(fixture("partial_overlap.log"))), 1'668'242'400 * second) ==
        Strings{"Thread 7: [Model]@[Execute] 0-9000", "Thread 7: ..[Add]@[OpExecute] 1000-5000",
                "Thread 7 (lane 2): [Tiling] 3000-7000"});
}

TEST_CASE("perfetto: lanes are used again once they are free") {
  GeLog log;
  for (const Nanos round : {0, 1000}) {
    for (Nanos i = 0; i < 40; ++i) log.span(fmt::format("Op{}", i), "Run", round + i, round + 100 + i);
  }
  const NativeTrace trace = trace_of(log.dump());
  CHECK(trace.tracks.size() == 1 + 40);
  REQUIRE(trace.slices.size() == 80);
  CHECK(std::ranges::all_of(trace.slices, [](const auto& slice) { return slice.end - slice.start == 100; }));
}

TEST_CASE("perfetto: equal times come in stack order") {
  GeLog log;
  log.span("First", "Run", 0, 10).span("Inner", "Run", 0, 20).span("Outer", "Run", 0, 20);
  log.span("Last", "Run", 10, 20).span("Next", "Run", 20, 30).span("Empty", "Run", 20, 20);
  CHECK(outline(trace_of(log.dump())) ==
        Strings{"Thread 1: [Outer]@[Run] 0-20", "Thread 1: ..[Inner]@[Run] 0-20",
                "Thread 1: ....[First]@[Run] 0-10", "Thread 1: ....[Last]@[Run] 10-20",
                "Thread 1: [Next]@[Run] 20-30", "Thread 1: ..[Empty]@[Run] 20-20"});
}

TEST_CASE("perfetto: tangled spans all come back with their own times") {
  std::mt19937 random(1);  // NOLINT(bugprone-random-generator-seed): the same case in every run
  GeLog log;
  Strings expected;
  for (int i = 0; i < 3000; ++i) {
    const auto start = static_cast<Nanos>(random() % 2000);
    const Nanos end = start + static_cast<Nanos>(random() % 200);
    log.thread(1 + (i % 2)).span(std::to_string(i), "Run", start, end);
    expected.push_back(fmt::format("[{}]@[Run] {} {}", i, start, end));
  }
  Strings found;
  for (const NativeTrace::Slice& slice : trace_of(log.dump()).slices)
    found.push_back(
        fmt::format("{} {} {}", slice.name, slice.start - GeLog::epoch, slice.end - GeLog::epoch));
  std::ranges::sort(expected);
  std::ranges::sort(found);
  CHECK(found == expected);
}

TEST_CASE("perfetto: a name is sent once") {
  const NativeTrace trace =
      trace_of(GeLog().span("A", "Run", 0, 1).span("B", "Run", 2, 3).span("A", "Run", 4, 5).dump());
  CHECK(trace.names == Strings{"[A]@[Run]", "[B]@[Run]"});
}

TEST_CASE("perfetto: names are valid UTF-8") {
  CHECK(trace_of(GeLog().span("卷积\xE5", "Run", 0, 1).dump()).names == Strings{"[卷积\uFFFD]@[Run]"});
}

TEST_CASE("perfetto: an empty dump is still a trace") {
  CHECK(trace_of(GeLog().dump()).tracks == Strings{"No spans"});
}

TEST_CASE("perfetto: filters apply to spans and instants") {
  GeLog log;
  log.span("Add", "Run", 0, 100).span("", "Tiling", 10, 20).instant("Add", "Mark", 30);
  log.span("Mul", "Run", 200, 300).instant("Mul", "Mark", 250);
  CHECK(outline(trace_of(log.dump(), {"--op", "^Mul$"})) ==
        Strings{"Thread 1: [Mul]@[Run] 200-300", "Thread 1: ..[Mul]@[Mark] 250"});
  CHECK(outline(trace_of(log.dump(), {"--event", "Tiling"})) == Strings{"Thread 1: [Tiling] 10-20"});
  CHECK(outline(trace_of(log.dump(), {"--from", "25ns", "--to", "200ns"})) ==
        Strings{"Thread 1: [Add]@[Run] 0-100", "Thread 1: ..[Add]@[Mark] 30"});
  CHECK(outline(trace_of(log.dump(), {"--min-duration", "50ns"})) ==
        Strings{"Thread 1: [Add]@[Run] 0-100", "Thread 1: [Mul]@[Run] 200-300"});
}

TEST_CASE("perfetto: compressed traces hold the same bytes, with any number of threads" *
          needs_command("zstd")) {
  const std::string log = busy_dump(2000);
  const std::string plain = LogReports(log, {"--reporter=perfetto"}).bytes(trace_file);
  for (const auto& [tool, extension] : {std::pair("gzip", ".gz"), std::pair("zstd", ".zst")}) {
    const Path file = std::string(trace_file) + extension;
    const LogReports one(log, {"--reporter=perfetto", "--compress", tool, "-j1"});
    const LogReports many(log, {"--reporter=perfetto", "--compress", tool, "-j4"});
    CHECK((one.bytes(file) == many.bytes(file)));
    CHECK(one.bytes(file).size() < plain.size() / 2);
    CHECK((run_command({tool, "-dc", one.path(file)}).out == plain));
  }
}

TEST_CASE("perfetto: the trace is at most a third of the size of the JSON") {
  const LogReports reports(busy_dump(2000), {"--reporter=perfetto", "--reporter=trace"});
  CHECK(parse_perfetto(reports.bytes(trace_file)).slices.size() == 6001);
  CHECK(reports.bytes(trace_file).size() * 3 <= reports.bytes("run_tracing_0.json").size());
}

}  // namespace
}  // namespace ada::test
