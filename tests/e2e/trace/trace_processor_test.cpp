#include <algorithm>
#include <cmath>
#include <map>

#include "tests/support/json.hpp"
#include "tests/support/perfetto.hpp"
#include "tests/support/support.hpp"

// Every kind of trace, as Perfetto's own trace processor reads it.
namespace ada::test {
namespace {

// In nanoseconds, sorted.
using SliceDurations = std::vector<Nanos>;

SliceDurations sorted_numbers(const Strings& texts) {
  SliceDurations numbers;
  for (const std::string& text : texts) numbers.push_back(std::stoll(text));
  std::ranges::sort(numbers);
  return numbers;
}

SliceDurations durations_in_perfetto(const Path& trace) {
  Strings texts;
  const std::vector<Rows> answers = query_trace(trace, {"select dur from slice"});
  for (const Strings& row : answers.front()) texts.push_back(row[0]);
  return sorted_numbers(texts);
}

struct Traces {
  Traces(const Path& input, Strings flags) {
    flags.insert(flags.end(),
                 {input, "-o", out.path(), "--reporter=trace", "--reporter=perfetto", "--reporter=spans"});
    const Result result = run(flags);
    REQUIRE_MESSAGE(result.status == 0, result.err);
  }

  [[nodiscard]] Path file(std::string_view ending) const {
    const Strings names = list_files(out.path());
    const auto found =
        std::ranges::find_if(names, [&](const std::string& name) { return name.ends_with(ending); });
    REQUIRE(found != names.end());
    return out / *found;
  }
  [[nodiscard]] SliceDurations durations() const {
    return sorted_numbers(column(read_csv(file("spans_0.csv")), "duration_ns"));
  }

  Scratch out;
};

void check_durations(const Path& trace, const SliceDurations& wanted) {
  const SliceDurations found = durations_in_perfetto(trace);
  CHECK_MESSAGE(found.size() == wanted.size(), trace);
  // Perfetto multiplies JSON's microseconds by 1000 as doubles and rounds down, so 1.001 becomes 1000 ns.
  const Nanos most_lost = trace.filename().string().find(".json") == std::string::npos ? 0 : 1;
  const auto agree = [&](Nanos got, Nanos exact) { return got <= exact && exact - got <= most_lost; };
  CHECK_MESSAGE(std::ranges::equal(found, wanted, agree), trace);
}

TEST_CASE("Perfetto finds every span of a log, in each kind of trace" * needs_trace_processor()) {
  const Scratch scratch;
  const Path log = write_file(scratch / "a.log", busy_dump(3000));
  const Traces plain(log, {});
  const Traces compressed(log, {"--compress=gzip", "-j3"});
  const SliceDurations wanted = plain.durations();
  REQUIRE(wanted.size() == 9001);
  check_durations(plain.file("tracing_0.json"), wanted);
  check_durations(compressed.file("tracing_0.json.gz"), wanted);
  check_durations(plain.file(".pftrace"), wanted);
  check_durations(compressed.file(".pftrace.gz"), wanted);

  // An array has absolute times, in which a double tells only microseconds apart.
  const Traces array(fixture("sn0.log"), {"--trace-format=array"});
  check_durations(array.file("tracing_0.json"), array.durations());
}

TEST_CASE("Perfetto finds every span of the other formats, alone and in one timeline" *
          needs_trace_processor()) {
  const Scratch scratch;
  Strings timeline{"timeline", "-o", scratch / "all.pftrace.gz"};
  SliceDurations all;
  for (const char* name : {"kernels", "steps", "cpu-ops", "sn0.log"}) {
    const Traces traces(fixture(name), {"--no-timeline"});
    const SliceDurations wanted = traces.durations();
    REQUIRE(wanted.size() > 3);
    check_durations(traces.file("tracing_0.json"), wanted);
    check_durations(traces.file(".pftrace"), wanted);
    timeline.push_back(fixture(name));
    all.insert(all.end(), wanted.begin(), wanted.end());
  }
  timeline.emplace_back("--no-timeline");
  REQUIRE(run(timeline).status == 0);
  std::ranges::sort(all);
  check_durations(scratch / "all.pftrace.gz", all);
}

// A capture's JSON against its native trace, to which only the gaps and the instants of flows are added.
void check_capture(const Path& input, const Path& json) {
  CAPTURE(input);
  const Traces traces(sample("captures") / input, {"--compress=gzip"});
  const Traces plain(sample("captures") / input, {});
  const Path file = sample("captures") / json;
  CHECK(std::filesystem::file_size(plain.file(".pftrace")) * 5 <= std::filesystem::file_size(file));

  std::map<std::string, std::int64_t> counts;
  double micros = 0;
  for (const Json& event : read_json(file)) {
    ++counts[event["ph"] == "f" ? event.value("cat", "") : event.value("ph", "")];
    if (event["ph"] == "X") micros += event["dur"].get<double>();
  }
  const std::vector<Rows> found =
      query_trace(traces.file(".pftrace.gz"),
                  {"select count(*), sum(dur) from slice where category not in ('free', 'flow')",
                   "select count(*) from flow", "select count(*) from counter"});
  CHECK(std::stoll(found[0][0][0]) == counts["X"]);
  // Each duration is cut to whole nanoseconds.
  CHECK(std::abs(std::stod(found[0][0][1]) - (micros * 1000)) <= static_cast<double>(counts["X"]));
  CHECK(std::stoll(found[1][0][0]) == counts["HostToDevice"]);
  CHECK(std::stoll(found[2][0][0]) == counts["C"]);
}

TEST_CASE("Perfetto finds every span, flow and counter of real captures, in a fifth of the size" *
          doctest::skip(needs_trace_processor().data || needs_samples().data)) {
  for (const char* capture :
       {"job-level0/rank0_ascend_pt", "job-level1/rank0_ascend_pt", "single-2026_ascend_pt"})
    check_capture(capture, Path(capture) / "ASCEND_PROFILER_OUTPUT/trace_view.json");
  for (const char* file : {"loose/msprof_0_2_1.json", "loose/trace_view_2024.json"})
    check_capture(file, file);
}

GeLog threads_with_equal_low_bits() {
  GeLog log;
  for (const std::int64_t high : {0, 1, 32'700})
    log.thread((high << 32) + 7).span("A", "Run", high, 90'000 + high);
  return log;
}

TEST_CASE("a thread id beyond 32 bits is text in the JSON trace") {
  const Scratch scratch;
  const Traces traces(write_file(scratch / "a.log", threads_with_equal_low_bits().dump()), {});
  const Json events = read_json(traces.file("tracing_0.json"))["traceEvents"];
  CHECK(events[0]["tid"] == 7);
  CHECK(events[1]["tid"] == "4294967303");
}

TEST_CASE("Perfetto keeps thread ids beyond 32 bits apart" * needs_trace_processor()) {
  const Scratch scratch;
  const Traces traces(write_file(scratch / "a.log", threads_with_equal_low_bits().dump()), {});
  const std::string query = "select count(*), count(distinct track_id) from slice";
  CHECK(query_trace(traces.file("tracing_0.json"), {query}).front() == Rows{{"3", "3"}});
  CHECK(query_trace(traces.file(".pftrace"), {query}).front() == Rows{{"3", "3"}});
}

}  // namespace
}  // namespace ada::test
