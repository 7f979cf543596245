#include <filesystem>

#include "tests/e2e/capture/raw/raw_run.hpp"

namespace ada::test::raw {
namespace {

namespace fs = std::filesystem;

bool has_read_raw_data(const CaptureRun& run) {
  return run.json["input"].get<std::string>().ends_with("_ascend_pt");
}

TEST_CASE("a raw capture gives the reports of its export, and is left as it was") {
  const Scratch folder;
  const CaptureRun exported(copy_of_raw_fixture(folder / "a_ascend_pt", true), {"--strict"});
  const auto before = read_files(copy_of_raw_fixture(folder / "b_ascend_pt", false));
  const CaptureRun raw(folder / "b_ascend_pt", {"--strict"});
  REQUIRE(exported.result.status == 0);
  REQUIRE(raw.result.status == 0);
  CHECK(!has_read_raw_data(exported));
  CHECK(read_files(raw.out.path()) == read_files(exported.out.path()));
  CHECK(raw.json["rank"] == 0);
  CHECK(raw.json["tables"] == exported.json["tables"]);
  CHECK(raw.json["verdict"] == exported.json["verdict"]);
  CHECK(raw.finding("gc_free_time") == exported.finding("gc_free_time"));
  CHECK(raw.rows("collectives.csv").size() == 6);
  CHECK(contains(raw.finding("memory_peak"), "aten::matmul"));
  CHECK(read_files(folder / "b_ascend_pt") == before);
}

TEST_CASE("a job of raw captures has the traffic of the vendor's matrix, once") {
  const Scratch folder;
  const auto job_of = [&](const std::string& name, bool with_export, const Strings& flags) {
    for (const std::string rank : {"0", "1"}) {
      const Path top = copy_of_raw_fixture(folder / name / (rank + "_ascend_pt"), with_export);
      Json info = read_json(top / "profiler_info_0.json");
      info["rank_id"] = std::stoi(rank);
      write_file(top / "profiler_info_0.json", info.dump());
    }
    Strings arguments{folder / name, "-o", folder / (name + "-out")};
    arguments.insert(arguments.end(), flags.begin(), flags.end());
    REQUIRE(run(arguments).status == 0);
    REQUIRE(run({"merge", folder / (name + "-out")}).status == 0);
    return read_csv(folder / (name + "-out") / "job_links.csv");
  };
  const Rows links = job_of("exported", true, {});
  CHECK(links.size() > 1);
  CHECK(job_of("raw", false, {}) == links);
  CHECK(job_of("both", true, {"--raw"}) == links);
}

TEST_CASE("a whole export wins, unless --raw is given") {
  const Scratch folder;
  const Path top = copy_of_raw_fixture(folder / "a_ascend_pt", true);
  fs::remove(top / "FRAMEWORK/torch.memory_usage");
  CHECK(CaptureRun(top).finding("memory_peak") != "");
  const CaptureRun raw(top, {"--raw"});
  REQUIRE(raw.result.status == 0);
  CHECK(raw.finding("memory_peak") == "");
  CHECK(contains(CaptureRun(made_capture(), {"--raw"}).result.err, "--raw finds no raw data"));
  CHECK(CaptureRun(top, {"--raw", "--no-timeline"}).result.status == 2);
}

TEST_CASE("raw data stands in for an export that is not whole, if it is all there") {
  const Scratch folder;
  const Path top = copy_of_raw_fixture(folder / "a_ascend_pt", true);
  const Path trace = top / "ASCEND_PROFILER_OUTPUT/trace_view.json";
  const Strings free_time = CaptureRun(top).rows("free_time.csv");
  SUBCASE("it is cut") { fs::resize_file(trace, 20'000); }
  SUBCASE("it has no timeline") { fs::remove(trace); }
  const CaptureRun raw(top, {"--strict"});
  REQUIRE(raw.result.status == 0);
  CHECK(contains(raw.result.err, "its raw data is read instead"));
  CHECK(raw.rows("free_time.csv") == free_time);
  CHECK(!fs::exists(CaptureRun(top, {"--no-timeline"}).out / "free_time.csv"));

  fs::remove_all(top / "PROF_000001_20260101000000000_MADE/device_0/data");
  CHECK(!has_read_raw_data(CaptureRun(top)));
}

TEST_CASE("raw data stands in for an export that turns out to be incomplete") {
  const Scratch folder;
  const Path top = copy_of_raw_fixture(folder / "a_ascend_pt", true);
  const Path exported = top / "ASCEND_PROFILER_OUTPUT";
  const std::string table = read_file(exported / "kernel_details.csv");
  const Strings steps = CaptureRun(top).rows("step_trace_time.csv");
  SUBCASE("its table is cut between rows") {
    write_file(exported / "kernel_details.csv", table.substr(0, table.find('\n', 1000) + 1));
  }
  SUBCASE("its table is empty") { write_file(exported / "kernel_details.csv", ""); }
  SUBCASE("its timeline has no event") { write_file(exported / "trace_view.json", "[]"); }
  SUBCASE("it is an empty database") {
    fs::remove_all(exported);
    write_file(exported / "ascend_pytorch_profiler_0.db", "");
  }
  const CaptureRun raw(top, {"--strict"});
  REQUIRE(raw.result.status == 0);
  CHECK(contains(raw.result.err, "its raw data is read instead"));
  CHECK(raw.rows("step_trace_time.csv") == steps);
}

TEST_CASE("raw data stands in for an export that was made before the capture ended") {
  const Scratch folder;
  const Path top = copy_of_raw_fixture(folder / "a_ascend_pt", true);
  CHECK(CaptureRun(top, {"--step", "1"}).result.err == "");
  fs::remove_all(top / "PROF_000001_20260101000000000_MADE");
  MadeRaw made = eager_kernels();
  made.launch(7000, {2, 3}, {"Late", "Late"});
  made.run({2, 3}, {7500, 8500});
  REQUIRE(fs::exists(made.write(top)));
  const CaptureRun raw(top);
  CHECK(contains(raw.result.err, "it ends before the last kernel"));
  CHECK(kernel_counts(raw).at(0) == "Late 1");
}

TEST_CASE("an export does not hide that its capture is unfinished") {
  const Scratch folder;
  const Path top = copy_of_raw_fixture(folder / "a_ascend_pt", true);
  fs::remove(top / "PROF_000001_20260101000000000_MADE/host/end_info");
  const CaptureRun exported(top);
  CHECK(!has_read_raw_data(exported));
  CHECK(problem_counts(exported) == Strings{"unfinished_capture 1"});
}

TEST_CASE("a capture of the CPU alone takes its clock from profiler_info") {
  const Scratch folder;
  const Path top = copy_of_raw_fixture(folder / "a_ascend_pt", false);
  fs::remove_all(top / "PROF_000001_20260101000000000_MADE");
  const CaptureRun raw(top);
  REQUIRE(raw.result.status == 0);
  CHECK(contains(read_file(raw.out / "host_ops.csv"), "aten::matmul,6,360,342"));
}

TEST_CASE("a killed process leaves no profiler_info and no names of Python's frames") {
  const Scratch folder;
  const Path top = copy_of_raw_fixture(folder / "a_ascend_pt", false);
  const Strings steps = CaptureRun(top).rows("step_trace_time.csv");
  for (const char* name : {"profiler_info_0.json", "FRAMEWORK/torch.python_tracer_hash",
                           "PROF_000001_20260101000000000_MADE/host/end_info"})
    fs::remove(top / name);
  fs::resize_file(top / "FRAMEWORK/torch.op_mark", fs::file_size(top / "FRAMEWORK/torch.op_mark") - 5);
  const CaptureRun raw(top);
  REQUIRE(raw.result.status == 0);
  CHECK(problem_counts(raw) == Strings{"cut_records 1", "unfinished_capture 1", "unjoined_records 1",
                                       "unknown_names 19", "unpaired_records 1"});
  CHECK(raw.rows("step_trace_time.csv") == steps);
}

TEST_CASE("other chips and layouts are refused by name, with the vendor's command") {
  MadeRaw made = eager_kernels();
  std::string reason;
  SUBCASE("a chip") {
    made.platform = 15;
    reason = "Ascend 950";
  }
  SUBCASE("an older release") {
    made.series["host/data/Runtime.task_track.0"] = "?";
    reason = "Runtime.task_track.0.slice_0";
  }
  SUBCASE("another size of record") {
    std::string& calls = made.series["host/data/aging.api_event.data"];
    for (std::size_t at = 40; at <= calls.size(); at += 48) calls.insert(at, 8, '\1');
    reason = "aging.api_event.data.slice_0 does not have the records of 40 bytes";
  }
  const Result result = run_raw(made).result;
  CHECK(result.status == 1);
  CHECK(contains(result.err, reason));
  CHECK(contains(result.err, "msprof --export=on"));
}

TEST_CASE("raw data without its clock is refused") {
  const Result result = run_raw(eager_kernels(), {}, 4096, [](const Path& top) {
                          fs::remove(top / "device_0/dev_start.log.0");
                        }).result;
  CHECK(result.status == 1);
  CHECK(contains(result.err, "dev_start.log.0 is missing"));
}

}  // namespace
}  // namespace ada::test::raw
