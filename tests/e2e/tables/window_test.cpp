#include "tests/support/json.hpp"
#include "tests/support/support.hpp"

namespace ada::test {
namespace {

// Each of four threads runs one execution from 0 to 10 ms, which launches from 4 ms to 5.5 ms.
struct FourThreads {
  FourThreads() {
    GeLog threads;
    for (int thread = 1; thread <= 4; ++thread) {
      threads.thread(thread).span("Add", "LaunchKernelWithFlag", 4 * millisecond, 5'500'000);
      threads.span("Model", "Execute", 0, 10 * millisecond);
    }
    write_file(out / "a.log", threads.span("Mul", "Tiling", 10 * millisecond, 11 * millisecond).dump());
  }

  [[nodiscard]] std::string output(Strings options) const {
    options.insert(options.end(),
                   {out / "a.log", "--reporter=ops", "--reporter=spans", "--reporter=single-op"});
    const Result result = run(options, {.env = {"COLUMNS=200"}});
    REQUIRE_MESSAGE(result.status == 0, result.err);
    return result.out;
  }
  [[nodiscard]] Strings cells(const char* file, std::string_view name) const {
    return column(read_csv(out / file), name);
  }

  Scratch out;
};

TEST_CASE_FIXTURE(FourThreads,
                  "totals are cut to the window, so four threads are busy for four times its length") {
  const Json ranking = Json::parse(output({"--from=5ms", "--to=6.2ms", "--json"}))["ranking"];
  CHECK(ranking["wall_us"] == 1200);
  CHECK(ranking["busy_us"] == 4800);
  CHECK(ranking["idle_us"] == 0);
  CHECK(cells("a_summary_0.csv", "total(us)") == Strings{"4800.0", "2000.0"});
  CHECK(cells("a_ops_0.csv", "self(us)") == Strings{"2800.0", "2000.0"});
  CHECK(cells("a_ops_0.csv", "max(us)") == Strings{"1200.0", "500.0"});
  CHECK(cells("single-op/a_single_op_summary_0.csv", "total(us)") == Strings{"4800.0", "4800.0"});
  CHECK(contains(output({"--from=5ms", "--to=6.2ms"}), "summed over 4 threads"));
}

TEST_CASE_FIXTURE(FourThreads, "rows that reach into the window stay whole") {
  CHECK(contains(output({"--from=5ms", "--to=6.2ms"}), "8 spans (1 filtered out)"));
  CHECK(cells("a_op_stat_0.csv", "duration(us)").front() == "10000.0");
  CHECK(cells("a_spans_0.csv", "duration_ns").back() == "1500000");
  CHECK(cells("a_spans_0.csv", "self_ns").front() == "8500000");
  CHECK(cells("a_spans_0.csv", "relative_start_ns").back() == "4000000");
  CHECK(read_json(out / "a_tracing_0.json")["traceEvents"][0]["dur"] == 10'000);
}

TEST_CASE_FIXTURE(FourThreads, "a filter that selects spans says what its shares are of") {
  const std::string selected = output({"--op=Mul"});
  CHECK(contains(selected, "the filter selects 1 ms of 41 ms"));
  CHECK(contains(selected, "(2.4%)"));
  CHECK(contains(selected, "shares are of what it selects"));
  CHECK(contains(output({"--min-duration=2ms"}), "the filter selects 34 ms of 41 ms"));
  CHECK(Json::parse(output({"--op=Mul", "--json"}))["ranking"]["selected_share"] == 1.0 / 41);
  CHECK_FALSE(contains(output({"--from=5ms"}), "the filter selects"));
}

}  // namespace
}  // namespace ada::test
