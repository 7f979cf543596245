#include <cmath>

#include "tests/support/json.hpp"
#include "tests/support/support.hpp"

namespace ada::test {
namespace {

struct CsvReports {
  // The report of this kind, from a run with every CSV reporter.
  // NOLINTNEXTLINE(modernize-use-nodiscard): some cases want only the files
  Rows table(const Path& log, const std::string& kind, Strings options = {}) const {
    options.insert(options.end(), {log, "-o", out.path(), "--reporter=ops", "--reporter=spans"});
    const Result result = run(options);
    REQUIRE_MESSAGE(result.status == 0, result.err);
    return read_csv(out / (log.stem().string() + "_" + kind + "_0.csv"));
  }
  [[nodiscard]] Path saved(const GeLog& log) const { return write_file(out / "a.log", log.dump()); }

  Scratch out;
};

Nanos self_time(const Rows& ops, std::string_view event = {}) {
  Nanos sum = 0;
  for (const Strings& row : std::span(ops).subspan(1)) {
    if (event.empty() || row[1] == event) sum += std::llround(std::stod(row[5]) * 1000);
  }
  return sum;
}

GeLog two_executions() {
  return GeLog()
      .span("Model", "Execute", 0, 1000)
      .span("Add_in_0", "BuildTensor", 100, 200)
      .span("", "CopyFlowLaunch", 200, 300)
      .span("Add", "LaunchHcomKernel", 300, 700)
      .span("Model", "Execute", 2000, 3000)
      .span("", "CopyFlowLaunch", 2100, 2150)
      .span("Add", "LaunchKernelWithFlag", 2200, 2400)
      .span("Mul", "LaunchKernelWithFlag", 2400, 2900);
}

}  // namespace

TEST_CASE_FIXTURE(CsvReports, "no instant counts twice") {
  CHECK(self_time(table(fixture("nested_tiling.log"), "ops"), "[Tiling]") == 14'875);
  CHECK(self_time(table(fixture("partial_overlap.log"), "ops")) == 9000);
  CHECK(column(table(fixture("partial_overlap.log"), "spans"), "self_ns") == Strings{"3000", "2000", "4000"});
}

TEST_CASE_FIXTURE(CsvReports, "self times of the real log add up" * needs_samples()) {
  const Rows ops = table(sample("ge/real/pytorch_ns.log"), "ops");
  CHECK(self_time(ops) == 397'900);
  CHECK(self_time(ops, "[Execute]") == 67'090);
}

TEST_CASE_FIXTURE(CsvReports, "ops has a row for each owner and event, with the first call apart") {
  const Path log = saved(GeLog()
                             .span("Add", "OpExecute", 0, 9000)
                             .span("", "RT1_Tiling", 0, 8000)
                             .span("Add", "OpExecute", 10'000, 10'100)
                             .span("Add_in_1", "OpExecute", 20'000, 20'051));
  table(log, "ops");
  CHECK(read_file(out / "a_ops_0.csv") ==
        "op,event,phase,count,total(us),self(us),first_self(us),first(us),steady_avg(us),min(us),p50(us),p90("
        "us),"
        "p99(us),max(us)\r\n"
        "[Add],[RT1_Tiling],tiling,1,8.0,8.0,8.0,8.0,,8.0,8.0,8.0,8.0,8.0\r\n"
        "[Add],[OpExecute],other,3,9.151,1.151,1.0,9.0,0.0755,0.051,0.1,9.0,9.0,9.0\r\n");
}

TEST_CASE_FIXTURE(CsvReports, "the one op that an execution launches owns it") {
  const Rows spans = table(saved(two_executions()), "spans");
  CHECK(column(spans, "owner") ==
        Strings{"[Add]", "[Add]", "[Add]", "[Add]", "[Model]", "[Model]", "[Add]", "[Mul]"});
  CHECK(spans[2] == Strings{"Host CPU", "1", "1", "[Add_in_0]", "[Add]", "[BuildTensor]", "memory",
                            "1700000000000000100", "100", "100", "", "100", "", "", "", ""});
}

TEST_CASE_FIXTURE(CsvReports, "spans has the rank, and a kernel's step, data types and limiting pipe") {
  const Path log = write_file(out / "b.log", labelled("[rank3]:", two_executions().dump()));
  REQUIRE(run({log, "--reporter=spans"}).status == 0);
  CHECK(column(read_csv(out / "b_rank3_spans_0.csv"), "rank") == Strings(8, "3"));
  const Rows kernels = table(fixture("kernels/ASCEND_PROFILER_OUTPUT/kernel_details.csv"), "spans");
  CHECK(column(kernels, "relative_start_ns").at(1) == "300000");
  CHECK(column(kernels, "step").front() == "1");
  CHECK(column(kernels, "step").back() == "2");
  CHECK(column(kernels, "data_types").front() == "FLOAT16;FLOAT16");
  CHECK(column(kernels, "limiting_pipe").front() == "aic_mac");
  CHECK(column(kernels, "limiting_pipe").at(1) == "");
}

TEST_CASE_FIXTURE(CsvReports, "an execution too long for memory still finds its owner") {
  constexpr Nanos count = 10'000;
  GeLog log;
  for (Nanos i = 0; i < count; ++i) log.span("", "CopyH2D", i * 10, (i * 10) + 4);
  log.span("Add", "LaunchKernelWithFlag", count * 10, (count * 10) + 1)
      .span("Model", "Execute", 0, count * 11);
  const Rows spans = table(saved(log), "spans", {"--memory=1K", "--run-length=64"});
  CHECK(column(spans, "owner") == Strings(count + 2, "[Add]"));
  CHECK(column(spans, "self_ns").front() == std::to_string((count * 7) - 1));
}

TEST_CASE_FIXTURE(CsvReports, "filters cut rows after self time and owners are attributed") {
  const Path log = saved(two_executions());
  const auto self_times = [&](const Strings& options) {
    return column(table(log, "spans", options), "self_ns");
  };
  CHECK(self_times({"--event=^Execute$"}) == Strings{"400", "250"});
  CHECK(self_times({"--op=^Add$"}) == Strings{"400", "100", "100", "400", "200"});
  CHECK(self_times({"--op=Mul", "--op=_in_"}) == Strings{"100", "500"});
  CHECK(self_times({"--min-duration=500ns"}) == Strings{"400", "250", "500"});
  CHECK(self_times({"--from=0.3us", "--to=2100ns"}) == Strings{"400", "400", "250"});
}

TEST_CASE_FIXTURE(CsvReports, "every report sees the same filter") {
  const Path log = saved(two_executions());
  CHECK(table(log, "ops", {"--op=Mul", "--reporter=single-op"}).size() == 2);
  CHECK(read_json(out / "a_tracing_0.json")["traceEvents"].size() == 1);
  CHECK(read_csv(out / "a_op_stat_0.csv").size() == 2);
  CHECK(column(read_csv(out / "a_summary_0.csv"), "total(us)") == Strings{"0.5"});
  CHECK(column(read_csv(out / "single-op/a_subgraph_summary_0.csv"), "total(us)") == Strings{"0.5"});
  CHECK(table(log, "spans", {"--op=Nothing"}).size() == 1);
  CHECK(read_json(out / "a_tracing_0.json")["traceEvents"].empty());
}

TEST_CASE_FIXTURE(CsvReports, "--dump picks one dump, under its own number") {
  CHECK(run({fixture("three_dumps.log"), "-o", out.path(), "--dump=2", "--reporter=summary"}).status == 0);
  CHECK(list_files(out.path()) == Strings{"three_dumps_summary_2.csv"});
  const Result beyond = run({fixture("three_dumps.log"), "-o", out.path(), "--dump=3"});
  CHECK(beyond.status == 1);
  CHECK(contains(beyond.err, "has no dump 3: it holds 3 dumps"));
}

TEST_CASE_FIXTURE(CsvReports, "a wrong filter is a wrong argument") {
  for (const Strings& wrong : {Strings{"--op=[Add"}, {"--from=5"}, {"--to=soon"}, {"--to=1s", "--from=2s"}}) {
    Strings arguments{fixture("sn0.log"), "-o", out.path()};
    arguments.insert(arguments.end(), wrong.begin(), wrong.end());
    const Result result = run(arguments);
    CHECK(result.status == 2);
    CHECK(contains(result.err, split(wrong.front(), '=').front()));
  }
  CHECK(list_files(out.path()).empty());
}

TEST_CASE_FIXTURE(CsvReports, "a trace past 256 MB gets a warning that names the filters") {
  GeLog log;
  log.span("Add", "Tiling", 0, 1);
  // Control characters take six bytes each in JSON, so a small log will do.
  const std::string op(16'000, '\x01');
  for (Nanos i = 1; i < 2700; ++i) log.span(op, "Tiling", i, i + 1);
  const Result result = run({saved(log), "--reporter=trace", "--compress=zstd", "--strict", "-q"});
  CHECK(result.status == 0);
  CHECK(contains(result.err, "--from, --to, --op, --event, --min-duration or --dump"));
}

}  // namespace ada::test
