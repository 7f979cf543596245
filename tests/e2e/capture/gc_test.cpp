#include <array>
#include <bit>

#include "tests/support/json.hpp"
#include "tests/support/kernel_table.hpp"
#include "tests/support/support.hpp"

namespace ada::test {
namespace {

std::string record(std::uint64_t pid, std::uint64_t start, std::uint64_t end) {
  const auto bytes = std::bit_cast<std::array<char, 24>>(std::array{pid, start, end});
  return {bytes.begin(), bytes.end()};
}

// Kernels run from 0 to 1 ms, from 5 to 6 ms and from 7 to 8 ms after the epoch time 1750000000 s. By the
// host's files, that is tick 1,000,000 at 50 MHz. By profiler_info's rough clock, it is 9 s earlier.
struct GcCapture {
  explicit GcCapture(const std::string& records) {
    write_file(folder / "ASCEND_PROFILER_OUTPUT/kernel_details.csv",
               details_columns() + '\n' + add_row("1750000000000000", "1000") +
                   add_row("1750000000005000", "1000") + add_row("1750000000007000", "1000"));
    write_file(folder / "FRAMEWORK/torch.gc_record", records);
    write_file(folder / "profiler_info.json", R"({
      "start_info": {"syscnt_enable": true, "freq": 50, "start_cnt": 1000000, "start_monotonic": 5000000000},
      "end_info": {"collectionTimeEnd": 1750000001000000001, "MonotonicTimeEnd": 15000000000}})");
    write_file(folder / "PROF_1/host/info.json", R"({"CPU": [{"Frequency": "50.000000"}]})");
    write_file(folder / "PROF_1/host/host_start.log",
               "[Host]\nclock_monotonic_raw: 4999000000\ncntvct: 950000\n");
    write_file(folder / "PROF_1/host/start_info",
               R"({"collectionTimeBegin": "1749999999000000", "clockMonotonicRaw": "4000000000"})");
  }

  void convert(Strings flags = {}) {
    flags.insert(flags.end(), {folder.path(), "--json", "--reporter=spans"});
    result = run(flags);
    REQUIRE(result.status == 0);
    table = json_lines(result.out).at(0)["tables"]["gc"][0];
    pauses.clear();
    for (const Strings& row : read_csv(folder / "ada-pa/kernel_details_spans_0.csv")) {
      if (row[3] == "Python GC") pauses.push_back({row[0], row[1], row[7], row[8]});
    }
  }
  [[nodiscard]] bool has_finding() const { return contains(result.out, "gc_free_time").found; }

  Scratch folder;
  Result result;
  Json table;
  Rows pauses;  // track, thread, start and duration
};

constexpr std::uint64_t tick_at(std::uint64_t micros) { return 1'000'000 + (50 * micros); }

std::string pause(std::uint64_t from_micros, std::uint64_t to_micros) {
  return record(77, tick_at(from_micros), tick_at(to_micros));
}

TEST_CASE("gc: pauses get a track, and a finding when the device waits for them") {
  GcCapture capture(pause(500, 3500) + pause(5500, 7500) + pause(9000, 9001));
  capture.convert();
  CHECK(capture.result.err.empty());
  CHECK(capture.pauses == Rows{{"Python GC", "77", "1750000000000500000", "3000000"},
                               {"Python GC", "77", "1750000000005500000", "2000000"},
                               {"Python GC", "77", "1750000000009000000", "1000"}});
  CHECK(capture.table == Json{{"count", 3}, {"total_us", 5001}, {"max_us", 3000}, {"in_free_us", 3500}});
  CHECK(contains(capture.result.out, R"("figure":0.7,"action":"Call gc.freeze())"));
  CHECK(contains(capture.result.out, "idle for 3.5 ms"));
  CHECK(column(read_csv(capture.folder / "ada-pa/step_trace_time.csv"), "Free") == Strings{"5000"});
}

TEST_CASE("gc: pauses behind running kernels are no finding") {
  GcCapture capture(pause(100, 900) + pause(5000, 6000));
  capture.convert();
  CHECK(capture.table["in_free_us"] == 0);
  CHECK_FALSE(capture.has_finding());
}

TEST_CASE("gc: the threshold keeps pauses that last at least as long") {
  GcCapture capture(pause(1000, 2000) + record(77, tick_at(3000), tick_at(4000) - 1) + pause(4500, 4501) +
                    pause(4600, 4600));
  for (const auto& [threshold, count] : {std::pair{"1.0", 1}, {"0.001", 3}, {"0", 4}, {"2", 0}}) {
    capture.convert({"--gc-threshold", threshold});
    CHECK(capture.table["count"] == count);
    CHECK(std::ssize(capture.pauses) == count);
  }
}

TEST_CASE("gc: the rough clock gives durations, a reason and no finding") {
  GcCapture capture(pause(9'001'000, 9'004'000));  // would seem to fill the first gap
  std::filesystem::remove_all(capture.folder / "PROF_1");
  capture.convert();
  CHECK(capture.pauses == Rows{{"Python GC (rough clock)", "77", "1750000000001000001", "3000000"}});
  CHECK(capture.table == Json{{"count", 1}, {"total_us", 3000}, {"max_us", 3000}, {"in_free_us", nullptr}});
  CHECK(contains(capture.result.err,
                 "only a rough clock alignment, because PROF_*/host/start_info is missing"));
  CHECK_FALSE(capture.has_finding());

  capture.convert({"--from", "5ms"});
  CHECK(capture.pauses.empty());
  CHECK(capture.table["count"] == 1);
}

TEST_CASE("gc: records in nanoseconds, with and without a clock") {
  GcCapture capture(record(1, 5'001'000'000, 5'002'000'001));
  write_file(capture.folder / "profiler_info.json", R"({"start_info": {"syscnt_enable": false}})");
  capture.convert();
  CHECK(capture.pauses == Rows{{"Python GC", "1", "1750000000001000000", "1000001"}});

  std::filesystem::remove_all(capture.folder / "PROF_1");
  capture.convert();
  CHECK(capture.pauses.empty());
  CHECK(capture.table["total_us"] == 1000.001);
  CHECK(contains(capture.result.err, "left off the timeline"));
}

TEST_CASE("gc: faulty records are counted") {
  GcCapture capture(pause(2, 1) + record(77, 0, ~std::uint64_t{0}) + pause(1, 2) + "cut");
  capture.convert();
  CHECK(capture.table["count"] == 1);
  CHECK(contains(capture.result.err, "bad_gc_record: 2"));
  CHECK(contains(capture.result.err, "partial_gc_record: 1"));
}

}  // namespace
}  // namespace ada::test
