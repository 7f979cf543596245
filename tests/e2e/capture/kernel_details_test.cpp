#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <filesystem>

#include "tests/e2e/capture/made_database.hpp"
#include "tests/e2e/capture/raw/raw_run.hpp"

namespace ada::test {
namespace {

constexpr const char* details_flag = "--reporter=kernel-details";

Rows details_of(const CaptureRun& run) {
  REQUIRE_MESSAGE(run.result.status == 0, run.result.err);
  return read_csv(run.out / "kernel_details.csv");
}

// Each row's cells in these columns, with a space between them.
Strings cells_in(const Rows& rows, const Strings& columns) {
  Strings joined(rows.size() - 1);
  for (const std::string& name : columns) {
    for (std::size_t i = 0; const std::string& cell : column(rows, name)) joined[i++] += " " + cell;
  }
  for (std::string& row : joined) row.erase(0, 1);
  return joined;
}

TEST_CASE("kernel_details.csv from raw data has the cells that torch_npu exported") {
  const Rows ours = details_of(CaptureRun(fixture("raw_ascend_pt"), {details_flag}));
  const Rows vendors = read_csv(fixture("raw-export") / "kernel_details.csv");
  REQUIRE(ours.front() == vendors.front());
  REQUIRE(ours.size() == vendors.size());
  for (const std::string& name : vendors.front()) {
    CAPTURE(name);
    // The vendor's two exporters pad these with different numbers of zeros.
    const auto spelled = [&](const Rows& rows) {
      Strings cells = column(rows, name);
      if (name == "Duration(us)" || name == "Wait Time(us)")
        for (std::string& cell : cells) cell = fmt::format("{}", std::stod(cell));
      return cells;
    };
    CHECK(spelled(ours) == spelled(vendors));
  }
}

TEST_CASE("kernel_details.csv has the counters of both kinds of core") {
  const CaptureRun made = raw::run_raw(raw::eager_kernels(2), {details_flag});
  CHECK(made.rows("kernel_details.csv").at(2) ==
        "0,4294967295,2,2,Attention,FlashAttentionScore,dynamic,MIX_AIC,1767225600000315.000\t,80.000,95."
        "000000,20,40,NO,"
        R"("""8,16;""",DT_BF16;DT_BF16,ND;ND,N/A,N/A,N/A,0,)"
        "0.278,10000,0.069,0.25,0.028,0.1,0.0,0.0,0.0,0.0,0.0,0.0,0.0,"
        "0.278,20000,0.139,0.5,0.028,0.1,0.0,0.0,0.0,0.0,0.0,0.347");
  const Rows rows = details_of(made);
  CHECK(cells_in(rows, {"Device_id", "Wait Time(us)"}).at(4) == "1 0");
  CHECK(cells_in(rows, {"Name", "OP State", "HF32 Eligible", "aic_mac_ratio", "cube_utilization(%)"}).at(3) ==
        "own_kernel N/A N/A N/A N/A");
}

TEST_CASE("kernel_details.csv has other sets of metrics, and names a set that is not known") {
  const auto run_with = [](const std::string& set) {
    return raw::run_raw(
        raw::eager_kernels(), {details_flag}, raw::MadeRaw::whole_records, [&](const Path& top) {
          std::string sample = read_file(top / "host/sample.json");
          sample = replaced(replaced(sample, "PipeUtilizationExct", set), "PipeUtilization", set);
          write_file(top / "host/sample.json",
                     replaced(replaced(sample, "0x416,", "0x49,"), "0x8,", "0x4b,"));
        });
  };
  const CaptureRun known = run_with("ArithmeticUtilization");
  const Strings cells = cells_in(
      details_of(known), {"aic_mac_fp16_ratio", "aic_cube_fops", "aiv_vec_fp32_ratio", "aiv_vector_fops"});
  CHECK(cells.at(0) == "0.75 61440000.0 0.0 0.0");
  CHECK(cells.at(1) == "0.0 0.0 0.5 320000.0");
  CHECK(known.json["problems"].empty());

  const CaptureRun unknown = run_with("Custom");
  CHECK(details_of(unknown).front().back() == "Context ID");
  CHECK(contains(unknown.result.err, "no values for the counters"));
}

TEST_CASE("kernel_details.csv has each replay of a graph, and the kernel of a collective on vector cores") {
  const Strings graph = cells_in(details_of(raw::run_raw(raw::replayed_graph(), {details_flag})),
                                 {"Model ID", "Type", "OP State", "aic_mac_ratio"});
  REQUIRE(graph.size() == 9);
  CHECK(Strings(graph.begin(), graph.begin() + 4) == Strings{"7 MatMulV2 dynamic 0.25", "7 Add static N/A",
                                                             "7 hcom_allReduce_ N/A N/A",
                                                             "7 MatMulV2 dynamic 0.5"});
  CHECK(cells_in(details_of(raw::run_raw(raw::host_collectives(), {details_flag})),
                 {"Name", "Type", "Accelerator Core", "Stream ID"})
            .at(4) == "broadcastAivKernel hcom_broadcast_ COMMUNICATION 5");
}

TEST_CASE("kernel_details.csv follows the filters, and is the same for any threads and budget") {
  const Path capture = fixture("raw_ascend_pt");
  CHECK(cells_in(details_of(CaptureRun(capture, {details_flag, "--step=2", "--op=^Mul$"})),
                 {"Step Id", "Task ID", "Wait Time(us)"}) == Strings{"2 5 89.500000"});
  CHECK(details_of(raw::run_raw(raw::eager_kernels(3), {details_flag, "-j1"})) ==
        details_of(
            raw::run_raw(raw::eager_kernels(3), {details_flag, "-j4", "--memory=1K", "--block-size=200"})));
}

TEST_CASE("torch_npu's kernel_details.csv has fewer columns at Level0") {
  const Scratch folder;
  const Path top = folder / "a_ascend_pt";
  std::filesystem::copy(fixture("raw_ascend_pt"), top, std::filesystem::copy_options::recursive);
  write_file(top / "profiler_info_0.json",
             replaced(read_file(top / "profiler_info_0.json"), "Level1", "Level0"));
  CHECK(fmt::format("{}", fmt::join(details_of(CaptureRun(top, {details_flag})).front(), ",")) ==
        "Step Id,Device_id,Name,Type,Accelerator Core,Start Time(us),Duration(us),Wait Time(us),Block "
        "Num,Input Shapes,"
        "Input Data Types,Input Formats,Output Shapes,Output Data Types,Output Formats");
}

TEST_CASE(
    "kernel_details.csv from a database pairs a task's runs with its counters, and names what is missing") {
  const Scratch folder;
  const std::string more = R"sql(
    insert into STRING_IDS values (90, 'aic_total_cycles'), (91, 'aic_mac_time'), (92, 'aiv_mac_ratio');
    update STRING_IDS set value = '=Add1' where id = 5;
    insert into TASK values (220000, 230000, 3, 1, 0, 2);
    insert into TASK_PMU_INFO values (0, 14, 0.12345), (0, 90, 123456789), (1, 90, 0), (0, 90, 7),
      (0, 91, 1234.6), (0, 91, 5), (0, 92, 1);)sql";
  const CaptureRun made(write_database(folder / "msprof_1.db", made_database + more), {details_flag});
  const Rows rows = details_of(made);
  CHECK(cells_in(rows, {"Step Id", "Device_id", "Name", "Duration(us)", "Block Num", "Input Shapes"}) ==
        Strings{"4 3 '=Add1 10.000 8 \"8,8\"", "4 3 '=Add1 10.000 8 \"8,8\"",
                "4 3 hcom_allReduce__1_0_1 100.000 0 N/A", "4 3 '=Add1 10.000 8 \"8,8\""});
  CHECK(cells_in(rows, {"aic_mac_ratio", "aic_total_cycles", "aic_mac_time(us)", "cube_utilization(%)"}) ==
        Strings{"0.5 123456789 1.235 N/A", "0.75 0 N/A 0.000", "N/A N/A N/A N/A", "0.123 7 N/A N/A"});
  CHECK(std::ranges::count(rows.front(), "aiv_mac_ratio") == 0);
  for (const char* missing : {"OP State", "aic_mac_time(us) in some rows", "cube_utilization(%)"})
    CHECK(contains(made.result.err, std::string("no values for ") + missing));
}

TEST_CASE("kernel_details.csv is written only on request, and never from or over the vendor's table") {
  CHECK_FALSE(std::filesystem::exists(CaptureRun(fixture("raw_ascend_pt")).out / "kernel_details.csv"));
  const CaptureRun exported(made_capture(), {details_flag});
  CHECK(contains(exported.result.err, "Add --raw"));
  CHECK_FALSE(std::filesystem::exists(exported.out / "kernel_details.csv"));

  const Scratch out;
  write_file(out / "kernel_details.csv", "the vendor's");
  CHECK(run({fixture("raw_ascend_pt"), "-o", out.path(), details_flag}).status == 1);
  CHECK(read_file(out / "kernel_details.csv") == "the vendor's");
}

}  // namespace
}  // namespace ada::test
