#include <fmt/core.h>

#include <algorithm>

#include "tests/support/json.hpp"
#include "tests/support/support.hpp"

namespace ada::test {
namespace {

constexpr const char* timestamps = "cpu_op_execute_timestamp_3.txt";
constexpr const char* details = "cpu_op_detail_info_3.csv";
constexpr const char* types = "cpu_op_type_info_3.csv";

constexpr std::string_view three_operators =
    "Default/fc-Dense/MatMul-op1;HostCpuOps;1000000,0.5,0 9000000,1.5,1 \n"
    "Gradients/Default/fc-Dense/gradMatMul/MatMul-op2;HostCpuOps;1200000,4,0 \n"
    "Bare;host_cpu_ops;8000000,2 \n";

struct Capture {
  explicit Capture(std::string_view text, Strings flags = {}) {
    write_file(folder / "profiler" / timestamps, text);
    flags.insert(flags.begin(), {folder.path(), "--json"});
    result = run(flags);
  }

  [[nodiscard]] Path reports() const { return folder / "profiler/ada-pa"; }
  [[nodiscard]] Strings cells(const char* file, std::string_view name) const {
    return column(read_csv(reports() / file), name);
  }

  Scratch folder;
  Result result;
};

TEST_CASE("CPU operators give MindSpore's two tables") {
  const Capture capture(three_operators);
  CHECK(capture.result.err == "");
  CHECK(read_file(capture.reports() / details) ==
        "op_side,op_type,op_name,full_op_name,op_occurrences,op_total_time(ms),op_avg_time(ms),"
        "total_proportion,subgraph,pid\n"
        "Host,MatMul,MatMul-op2,Gradients/Default/fc-Dense/gradMatMul/MatMul-op2,1,4,4,0.5,Default,\n"
        "Host,Bare,Bare,Bare,1,2,2,0.25,Default,\n"
        "Host,MatMul,MatMul-op1,Default/fc-Dense/MatMul-op1,2,2,1,0.25,Default,\n");
  CHECK(read_file(capture.reports() / types) ==
        "op_type,type_occurrences,execution_frequency(per-step),total_compute_time,avg_time(ms),percent\n"
        "MatMul,3,1,6,2,0.75\nBare,1,1,2,2,0.25\n");
}

TEST_CASE("CPU operators are ranked, and their runs are on the timeline") {
  const Capture capture(three_operators);
  const Json report = Json::parse(capture.result.out);
  CHECK(report["format"] == "cpu-ops");
  CHECK(report["ranking"]["owners"][0]["self_us"] == 4000);
  CHECK(report["ranking"]["owners"][2]["self_us"] == 2000);  // though another overlaps it
  CHECK(report["tables"]["op_types"][0]["type"] == "MatMul");
  const Json events = read_json(capture.reports() / "cpu_op_3_tracing_0.json")["traceEvents"];
  REQUIRE(events.size() == 4);
  CHECK(events[3]["ts"] == 9000);
  CHECK(events[3]["dur"] == 1500);
  CHECK(events[3]["tid"] == 1);
}

TEST_CASE("CPU operators as editors save them, in blocks of any size") {
  const auto clean = read_files(Capture(three_operators).reports());
  const std::string_view rough =
      "\xEF\xBB\xBF"
      "Default/fc-Dense/MatMul-op1;HostCpuOps;1000000,5e-01 \r\n\r\n"
      "Gradients/Default/fc-Dense/gradMatMul/MatMul-op2;HostCpuOps;1200000,4,0\r\n"
      "Bare;HostCpuOps;8000000,2 \r\nDefault/fc-Dense/MatMul-op1;HostCpuOps;9000000,1.5,1";
  for (const char* size : {"1", "7", "50", "4096"}) {
    const Capture capture(rough, {"--block-size", size, "-j", "3", "--strict"});
    CHECK(capture.result.status == 0);
    CHECK((read_files(capture.reports()) == clean));
  }
}

TEST_CASE("damaged CPU runs and lines are counted") {
  for (const char* size : {"3", "4096"}) {
    const Capture capture("\nA-op1;HostCpuOps;1,1 2,-1 3,nan 4, 5,0,001 9223372036854775807,1 6,1\nnoise\n",
                          {"--block-size", size, "--strict"});
    CHECK(capture.result.status == 3);
    CHECK(contains(capture.result.err, "damaged_runs: 5, first at line 2"));
    CHECK(contains(capture.result.err, "damaged_lines: 1, first at line 3"));
    CHECK(capture.cells(details, "op_occurrences") == Strings{"2"});
  }
  CHECK(contains(Capture("").result.err, "has no run of any operator"));
}

TEST_CASE("CPU totals are finer than a nanosecond, and 0 has no share") {
  CHECK(Capture("A;HostCpuOps;1,8.15631e-05 ").cells(details, "op_total_time(ms)") == Strings{"8.15631e-05"});
  CHECK(Capture("A;HostCpuOps;1,0 ").cells(types, "percent") == Strings{"0"});
}

TEST_CASE("a CPU operator's name stays text") {
  const Capture capture("s/=1,\"2\"-x-op1;HostCpuOps;1,1 \n");
  CHECK(capture.cells(types, "op_type") == Strings{"'=1,\"2\"-x"});
}

TEST_CASE("filters apply to the CPU tables") {
  const Capture capture(three_operators, {"--from", "7ms", "--event", "MatMul"});
  CHECK(capture.cells(details, "op_name") == Strings{"MatMul-op1"});
  CHECK(capture.cells(types, "total_compute_time") == Strings{"1.5"});
  CHECK(Json::parse(capture.result.out)["tables"]["op_types"][0]["total_us"] == 1500);
}

TEST_CASE("MindSpore's CPU tables are never overwritten") {
  const Scratch folder;
  const Path input = write_file(folder / timestamps, three_operators);
  write_file(folder / types, "the vendor's");
  const auto before = read_files(folder.path());
  const Result refused = run({input, "-o", folder.path()});
  CHECK(refused.status == 1);
  CHECK(contains(refused.err, "will not overwrite"));
  CHECK((read_files(folder.path()) == before));
}

TEST_CASE("a renamed or compressed CPU file is recognised") {
  const Scratch folder;
  CHECK(run({write_file(folder / "before.txt", three_operators)}).status == 0);
  CHECK(read_csv(folder / "ada-pa/cpu_op_type_info_before.csv").size() == 3);
  write_file(folder / timestamps, three_operators);
  CHECK(run_shell(fmt::format("gzip {} && $ADA_PA .", timestamps), {.cwd = folder.path()}).status == 0);
  CHECK(read_csv(folder / "ada-pa" / types).size() == 3);
}

TEST_CASE("a CPU file whose ending is in capitals keeps its rank") {
  const Scratch folder;
  const Path file = write_file(folder / "cpu_op_execute_timestamp_3.TXT", three_operators);
  for (const Path& input : {file, folder.path()}) CHECK(Json::parse(run({input, "--json"}).out)["rank"] == 3);
  CHECK(read_csv(folder / "ada-pa" / types).size() == 3);
}

TEST_CASE("the CPU tables are cut to the window") {
  const Capture capture(three_operators, {"--from", "1ms", "--to", "2ms"});
  CHECK(capture.cells(details, "op_total_time(ms)") == Strings{"1"});
}

TEST_CASE("one long CPU line needs no more memory" * needs_native_run()) {
  std::string line = "Default/Add-op1;HostCpuOps;";
  std::string runs;
  for (int i = 0; i < 1000; ++i) runs += fmt::format("{:060},0.001 ", 1'000'000 + (i * 2000));
  for (int i = 0; i < 1000; ++i) line += runs;
  const Capture capture(line, {"--reporter", "cpu-ops", "--memory", "32M"});
  CHECK(capture.cells(details, "op_occurrences") == Strings{"1000000"});
  CHECK(capture.result.peak_rss < line.size() * 2 / 3);
}

// Rows may be in any order; reals agree within 1e-5.
void check_same_table(const Path& ours, const Path& theirs) {
  Rows got = read_csv(ours);
  Rows wanted = read_csv(theirs);
  REQUIRE(got.size() == wanted.size());
  const Strings header = wanted.front();
  std::ranges::sort(got);
  std::ranges::sort(wanted);
  for (std::size_t row = 0; row < got.size(); ++row) {
    for (std::size_t i = 0; i < header.size() && header[i] != "pid"; ++i) {
      if (got[row][i] == wanted[row][i]) continue;
      CHECK(std::stod(got[row][i]) == doctest::Approx(std::stod(wanted[row][i])).epsilon(1e-5).scale(0));
    }
  }
}

TEST_CASE("the CPU tables agree with MindSpore's" * needs_samples()) {
  const Scratch out;
  const Result result = run({sample("cpu-ops/linear-net"), "-o", out.path(), "--json", "--strict"});
  REQUIRE(result.status == 0);
  for (const char* name : {"cpu_op_detail_info_0.csv", "cpu_op_type_info_0.csv"}) {
    check_same_table(out / name, sample("cpu-ops/linear-net/profiler") / name);
    CHECK(read_csv(out / name) == read_csv(sample("cpu-ops/expected/linear-net") / name));
  }
  const Json totals = read_json(sample("cpu-ops/expected/linear-net/totals.json"));
  const Json report = Json::parse(result.out);
  CHECK(report["spans"] == totals["runs"]);
  CHECK(report["ranking"]["owner_count"] == totals["operators"]);
  CHECK(report["tables"]["op_types"].size() == totals["types"]);
  CHECK(report["ranking"]["phases_us"]["compute"].get<double>() / 1000 ==
        doctest::Approx(totals["total_ms"].get<double>()));
  const Json trace = read_json(out / "cpu_op_0_tracing_0.json");
  const auto start = [&](const Json& event) {
    return trace["baseTimeNanoseconds"].get<Nanos>() + std::llround(event["ts"].get<double>() * 1000);
  };
  CHECK(start(trace["traceEvents"].front()) == totals["first_start_ns"]);
  CHECK(start(trace["traceEvents"].back()) == totals["last_start_ns"]);
}

}  // namespace
}  // namespace ada::test
