#include <fmt/core.h>

#include "tests/e2e/capture/made_capture.hpp"
#include "tests/support/json.hpp"
#include "tests/support/kernel_table.hpp"
#include "tests/support/support.hpp"

namespace ada::test {
namespace {

// One run over a table, in a folder of its own.
struct Conversion {
  explicit Conversion(const std::string& table, Strings flags = {}) {
    flags.insert(flags.end(), {write_file(folder / "kernel_details.csv", table), "--json"});
    result = run(flags);
    if (result.status == 0) json = json_lines(result.out).at(0);
  }

  [[nodiscard]] Rows csv(const std::string& name) const { return read_csv(folder / "ada-pa" / name); }
  // Without the header.
  [[nodiscard]] Strings body(const std::string& name) const {
    Strings text = lines(read_file(folder / "ada-pa" / name));
    for (std::string& line : text) line.pop_back();
    return {text.begin() + 1, text.end()};
  }
  [[nodiscard]] std::string finding(const std::string& key) const {
    for (const Json& finding : json["ranking"]["findings"]) {
      if (finding["kind"] == key) return finding["text"];
    }
    return {};
  }

  Scratch folder;
  Result result;
  Json json;
};

std::string example() { return read_file(fixture("kernels/ASCEND_PROFILER_OUTPUT/kernel_details.csv")); }
std::string table_of(const std::string& rows) { return details_columns() + '\n' + rows; }

// Many blocks, with line ends inside quotes and a name of its own for each communication.
std::string long_table(int steps) {
  std::string text = "Step Id," + details_columns() + '\n';
  for (int i = steps * 100; i-- > 0;) {
    const std::string step = fmt::format("{},", i / 100);
    text +=
        step + kernel_row("\"a,\n\"\"b\"", fmt::format("T{}", i % 2), "AI_CORE", std::to_string(10 * i), "4");
    text += step + kernel_row(fmt::format("hcom_allReduce__{}", i), "N/A", "HCCL",
                              std::to_string((10 * i) + 3), "5");
  }
  return text;
}

TEST_CASE("kernels: the two reports, and the tables") {
  const Conversion made(example());
  CHECK(made.result.err.empty());
  CHECK(made.json["files"] ==
        Json{"op_statistic.csv", "step_trace_time.csv", "efficiency.csv", "breakdown.csv", "iterations.csv"});
  CHECK(made.body("op_statistic.csv") ==
        Strings{"MatMulV2,AI_CORE,2,500,100,250,400,80", "Add,AI_VECTOR_CORE,2,125,50.5,62.5,74.5,20"});
  CHECK(made.body("step_trace_time.csv") ==
        Strings{"1,450.5,200,100,300,349.5,1000,0,200", "2,174.5,150,50,200,0,324.5,0,150"});

  const Json& tables = made.json["tables"];
  CHECK(tables["op_types"][0]["type"] == "MatMulV2");
  CHECK(tables["op_types"][0]["pipe"] == "aic_mac");
  CHECK(tables["op_types"][0]["pipe_ratio"].get<double>() == doctest::Approx(0.74));
  CHECK(tables["op_types"][1]["pipe"].is_null());
  CHECK(tables["shapes"][1]["input_shapes"] == "512,4096;");
  CHECK(tables["shapes"][1]["total_us"] == 125);
  CHECK(tables["shapes"][2]["pipe"] == "aic_mte2");
  CHECK(tables["steps"][0]["free_us"] == 349.5);
  CHECK(contains(made.finding("device_free"), "idle for 26% of the time"));
  CHECK(contains(made.finding("exposed_communication"), "takes 175 µs per step"));
  CHECK(made.finding("missing_columns").empty());
}

TEST_CASE("kernels: the common reports show names, shapes and tracks") {
  const Conversion made(example(), {"--reporter=spans", "--reporter=trace", "--reporter=ops",
                                    "--reporter=html", "--reporter=perfetto"});
  CHECK(made.json["files"].size() == 10);
  const Strings spans = made.body("kernel_details_spans_0.csv");
  REQUIRE(spans.size() == 6);
  CHECK(
      spans[0] ==
      R"(NPU 0,2,0,aclnnMm_MatMulCommon_MatMulV2,MatMulV2,AI_CORE,compute,1750000000000000125,400000,400000,"512,1024;1024,4096",0,,1,FLOAT16;FLOAT16,aic_mac)");
  CHECK(
      contains(spans[1], "NPU 0 communication,0,0,hcom_allReduce__7_0_1,hcom_allReduce_,HCCL,communication"));
}

TEST_CASE("kernels: either basic report can be had alone") {
  const Conversion alone(example(), {"--reporter=op-statistic"});
  CHECK(alone.json["files"] == Json{"op_statistic.csv"});
  CHECK(alone.csv("op_statistic.csv") == Conversion(example()).csv("op_statistic.csv"));
  CHECK(Conversion(example(), {"--reporter=step-time"}).json["files"] == Json{"step_trace_time.csv"});
}

TEST_CASE("kernels: filters apply to both reports") {
  CHECK(Conversion(example(), {"--op", "AddAiCore"}).body("op_statistic.csv") ==
        Strings{"Add,AI_VECTOR_CORE,2,125,50.5,62.5,74.5,100"});
  const Conversion window(example(), {"--from", "350us", "--to", "900us"});
  CHECK(column(window.csv("op_statistic.csv"), "Total Time(us)") == Strings{"50.5", "50"});
  CHECK(window.body("step_trace_time.csv") == Strings{"1,100.5,200,50,250,100,400.5,0,200"});
  const Conversion communication(example(), {"--event", "HCCL"});
  CHECK(column(communication.csv("step_trace_time.csv"), "Computing") == Strings{"0", "0"});
  CHECK(communication.finding("device_free").empty());
}

TEST_CASE("kernels: devices, models and cores are kept apart") {
  const Conversion made("Device_id,Model Name," + summary_columns() + "\n10,m," + add_row("0", "1") + "2,m," +
                        add_row("5", "1") + "2,m," + kernel_row("Add1", "Add", "AI_CPU", "5", "3") + "2,n," +
                        add_row("9", "2") + "2,n," + kernel_row("x", "N/A", "AI_CORE", "11", "1"));
  CHECK(made.csv("op_statistic.csv")[0][1] == "Model Name");
  CHECK(made.body("op_statistic.csv") ==
        Strings{"2,m,Add,AI_CPU,1,3,3,3,3,75", "2,m,Add,AI_CORE,1,1,1,1,1,25",
                "2,n,Add,AI_CORE,1,2,2,2,2,100", "10,m,Add,AI_CORE,1,1,1,1,1,100"});
  CHECK(made.body("step_trace_time.csv") == Strings{"2,,6,0,0,0,1,7,0,0", "10,,1,0,0,0,0,1,0,0"});
  CHECK(contains(made.finding("missing_columns"), "--aic-metrics=PipeUtilization"));
}

TEST_CASE("kernels: bubbles, communication's own kernels and rows outside steps") {
  const Conversion made("Step Id," + details_columns() + "\n," + add_row("0", "500") + "9," +
                        add_row("100", "10") + "9," +
                        kernel_row("hcom_receive__1", "hcom_receive_", "COMMUNICATION", "105", "20") + "9," +
                        kernel_row("allreduceAicpuKernel", "allreduceAicpuKernel", "AI_CPU", "105", "45") +
                        "9," + kernel_row("hcom_send__1", "hcom_send_", "COMMUNICATION", "120", "20"));
  CHECK(made.body("step_trace_time.csv") == Strings{"9,10,30,5,35,10,30,20,10"});
}

TEST_CASE("kernels: a Level0 table is ranked by names, and says what to set") {
  const Conversion made(table_of(kernel_row("Conv2D1", "N/A", "N/A", "0", "1") +
                                 kernel_row("Conv2D2", "N/A", "N/A", "1", "1")));
  CHECK(made.json["files"] == Json{"step_trace_time.csv", "breakdown.csv"});
  CHECK(made.json["tables"]["op_types"][0]["type"] == "Conv2D");
  CHECK(made.json["tables"]["op_types"][0]["count"] == 2);
  CHECK(contains(made.finding("missing_columns"), "profiler_level=Level1 and aic_metrics=PipeUtilization"));
}

TEST_CASE("kernels: formulas stay text") {
  const Conversion made("Step Id," + details_columns() + "\n-1," + kernel_row("+a", "=1+1", "@b", "0", "1"),
                        {"--reporter=spans"});
  CHECK(made.body("op_statistic.csv") == Strings{"'=1+1,'@b,1,1,1,1,1,100"});
  CHECK(column(made.csv("step_trace_time.csv"), "Step") == Strings{"'-1"});
  CHECK(column(made.csv("kernel_details_spans_0.csv"), "op") == Strings{"'+a"});
}

TEST_CASE("kernels: a table that a spreadsheet saved gives the same result") {
  std::string european;
  for (const Strings& row : parse_csv(example())) {
    for (const std::string& cell : row)
      european += '"' + replaced(replaced(cell, "\"", "\"\""), ".", ",") + "\";";
    european += "\r\n;;;\r\n";
  }
  const Conversion clean(example());
  for (const std::string& table :
       {"\xEF\xBB\xBFsep=;\r\nRun 7;;\r\n" + european, replaced(example(), "\n", "\r"),
        replaced(example(), "Duration(us)", " DURATION(US) "), replaced(example(), "_ratio", " Ratio"),
        replaced(example(), "\n1,", "\n1.0,")}) {
    const Conversion saved(table);
    CHECK(saved.result.err.empty());
    CHECK(saved.json["tables"] == clean.json["tables"]);
    CHECK(read_files(saved.folder / "ada-pa") == read_files(clean.folder / "ada-pa"));
  }
}

TEST_CASE("kernels: a table that cannot be used is refused with the cause") {
  for (const Strings& bad :
       Rows{{table_of(add_row("1", "1") + add_row("1.69512E+15", "1")),
             "line 3: the start time 1.69512E+15 has an exponent, as when a spreadsheet has rounded it"},
            {table_of(add_row("1", "\"1,234\"")), "line 2: the comma in the duration 1,234"},
            {replaced(example(), "Duration(us)", "Length"), "\"Duration(us)\""},
            {replaced(example(), "Start Time(us)", "Task Start Time"), "has no known unit"},
            {table_of(add_row("noon", "1")), "no row can be used; line 2"},
            {"\xFF\xFEN", "UTF-16"},
            {"a,b\n1,2\n", "no kernel table's header"},
            {"", "the file is empty"},
            {table_of('"' + std::string(5 << 20, '\n')), "line 2: a quote opens a cell"}}) {
    const Conversion made(bad[0]);
    CHECK(made.result.status == 1);
    CHECK(contains(made.result.err, "kernel_details.csv: "));
    CHECK(contains(made.result.err, bad[1]));
    CHECK(list_files(made.folder / "ada-pa").empty());
  }
}

TEST_CASE("kernels: rows that are left out are counted") {
  const std::string table =
      table_of(add_row("1", "2") + "short,row\n" + add_row("3", "N/A") + add_row("3", "-1"));
  const Conversion made(table);
  CHECK(made.body("op_statistic.csv") == Strings{"Add,AI_CORE,1,2,2,2,2,100"});
  CHECK(contains(made.result.err, "wrong_cell_count: 1, first at line 3"));
  CHECK(contains(made.result.err, "bad_time: 2, first at line 4"));
  CHECK(Conversion(table, {"--strict"}).result.status == 3);
  CHECK(Conversion(details_columns()).body("op_statistic.csv").empty());
}

TEST_CASE("kernels: start times cut to 15 digits are pointed out") {
  std::string rows;
  for (int i = 10; i < 30; ++i) rows += add_row(fmt::format("1695115378710{}0", i), "1");
  CHECK(contains(Conversion(table_of(rows)).result.err, "coarse_start_times: 20"));
}

TEST_CASE("kernels: a long, unsorted table gives the same for any threads and memory") {
  const std::string table = long_table(100) + "short\n";
  const Conversion plenty(table, {"-j1", "--reporter=spans"});
  CHECK(plenty.body("op_statistic.csv") ==
        Strings{"T0,AI_CORE,5000,20000,4,4,4,50", "T1,AI_CORE,5000,20000,4,4,4,50"});
  CHECK(plenty.body("step_trace_time.csv").at(42) == "42,400,400,100,500,200,1000,0,400");
  CHECK(contains(plenty.result.err, "first at line 30002"));
  const Conversion tight(table, {"-j4", "--reporter=spans", "--memory", "1M"});
  CHECK(read_files(tight.folder / "ada-pa") == read_files(plenty.folder / "ada-pa"));
}

TEST_CASE("kernels: distinct names take no memory unless a report shows them" * needs_native_run()) {
  const std::size_t small = Conversion(long_table(100), {"-j1", "--memory", "4M"}).result.peak_rss;
  CHECK(Conversion(long_table(1000), {"-j1", "--memory", "4M"}).result.peak_rss <
        small + (std::size_t{5} << 20));
}

}  // namespace
}  // namespace ada::test
