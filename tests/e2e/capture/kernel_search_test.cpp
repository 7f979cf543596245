#include "pipeline/formats/format.hpp"
#include "tests/support/json.hpp"
#include "tests/support/kernel_table.hpp"
#include "tests/support/support.hpp"

namespace ada::test {
namespace {

std::string in_m(const std::string& name) { return "mindstudio_profiler_output/" + name; }

// One row of files for each input.
Rows found_in(const Path& folder) {
  Rows found;
  for (const Input& input : capture::format().find(folder)) {
    found.emplace_back();
    for (const Path& file : input.files) found.back().push_back(file.lexically_relative(folder));
  }
  return found;
}

Rows found_among(const Strings& files) {
  const Scratch folder;
  for (const std::string& file : files) write_file(folder / file, "");
  return found_in(folder.path());
}

std::string one_kernel() { return details_columns() + '\n' + add_row("1", "2"); }

TEST_CASE("kernel search D1: torch_npu's folder") {
  CHECK(found_among({"profiler_info_0.json", "ASCEND_PROFILER_OUTPUT/kernel_details.csv",
                     "ASCEND_PROFILER_OUTPUT/step_trace_time.csv"}) ==
        Rows{{"ASCEND_PROFILER_OUTPUT/kernel_details.csv"}});
}

TEST_CASE("kernel search D2: the newest export") {
  CHECK(found_among({"op_summary_20230919172304.csv", in_m("op_summary_20230919172304.csv"),
                     in_m("op_summary_20230919172305.csv")}) ==
        Rows{{in_m("op_summary_20230919172305.csv")}});
}

TEST_CASE("kernel search D3: slices") {
  const std::string first = in_m("op_summary_slice_0_20230919172304.csv");
  const std::string second = in_m("op_summary_slice_1_20230919172305.csv");
  CHECK(found_among({"op_summary_slice_3_20230919172304.csv", first, second,
                     in_m("memory_record_slic_2_20230919172305.csv")}) == Rows{{second, first}});
}

TEST_CASE("kernel search: no row is counted twice, and a database hides nothing") {
  CHECK(found_among({"ASCEND_PROFILER_OUTPUT/kernel_details.csv", "PROF_1/" + in_m("op_summary_1.csv")}) ==
        Rows{{"ASCEND_PROFILER_OUTPUT/kernel_details.csv"}});
  CHECK(found_among({"kernel_details.csv", "op_summary_1.csv"}) == Rows{{"op_summary_1.csv"}});
  CHECK(found_among({"kernel_details.csv", "op_summary_slice_0_1.csv"}) ==
        Rows{{"op_summary_slice_0_1.csv"}});
  CHECK(found_among({"op_summary_1.csv", "op_summary_2.csv", "op_summary_slice_9_2.csv",
                     "op_summary_slice_10_2.csv"}) ==
        Rows{{"op_summary_slice_9_2.csv", "op_summary_slice_10_2.csv", "op_summary_2.csv"}});
  CHECK(found_among({"msprof_1.db", in_m("op_summary_1.csv")}) ==
        Rows{{in_m("op_summary_1.csv"), "msprof_1.db"}});
}

TEST_CASE("kernel search: subfolders come sorted, once each, to a depth of 8") {
  const Scratch job;
  for (const char* folder : {"b", "a", "1/2/3/4/5/6/7/8", "1/2/3/4/5/6/7/8/9"})
    write_file(job / folder / "kernel_details.csv", "");
  std::filesystem::create_directory_symlink(job.path(), job / "a/loop");
  CHECK(found_in(job.path()) ==
        Rows{{"1/2/3/4/5/6/7/8/kernel_details.csv"}, {"a/kernel_details.csv"}, {"b/kernel_details.csv"}});
  CHECK(capture::format().find(job.path()).front().warnings ==
        Strings{"folders more than 8 levels deep were not searched"});
}

TEST_CASE("kernel search: slices with their own headers make one table") {
  const Scratch capture;
  write_file(capture / "op_summary_slice_0_1.csv", summary_columns() + '\n' + add_row("1", "2"));
  write_file(capture / "op_summary_slice_1_1.csv",
             "Extra," + summary_columns() + "\nx," + add_row("10", "4"));
  CHECK(run({capture.path(), "--strict"}).status == 0);
  CHECK(read_csv(capture / "ada-pa/op_statistic.csv")[1] == split("Add,AI_CORE,2,6,2,3,4,100", ','));
  write_file(capture / "op_summary_slice_1_2.csv", "");
  const Result result = run({capture.path()});
  CHECK(contains(result.err, "more than one slice 1"));
  CHECK(contains(result.err, "empty_slice: 1"));
}

TEST_CASE("kernel search: each rank of a job gets its own reports, again and again") {
  const Scratch job;
  write_file(job / "a/ASCEND_PROFILER_OUTPUT/kernel_details.csv", one_kernel());
  write_file(job / "a/profiler_info.json", R"({"rank_id": "5"})");
  write_file(job / "b/ASCEND_PROFILER_OUTPUT/kernel_details.csv", one_kernel());
  write_file(job / "b/profiler_info_6.json", "{");
  for (int pass = 0; pass < 2; ++pass) {
    const Result result = run({job.path(), "--json", "-j1"});
    const std::vector<Json> reports = json_lines(result.out);
    REQUIRE(reports.size() == 2);
    CHECK(reports[0]["rank"] == 5);
    CHECK(reports[1]["rank"] == 6);
    CHECK(reports[1]["tables"]["steps"][0]["device"] == "6");
    CHECK(contains(result.err, "profiler_info_6.json is ignored"));
    for (const char* rank : {"a", "b"})
      CHECK(column(read_csv(job / rank / "ada-pa/op_statistic.csv"), "Count") == Strings{"1"});
  }
}

TEST_CASE("kernel search: an outsized profiler_info is passed over, with a warning") {
  const Scratch capture;
  write_file(capture / "kernel_details.csv", one_kernel());
  write_file(capture / "profiler_info.json", R"({"rank_id": 5})" + std::string(mebibyte, ' '));
  const Result result = run({capture.path(), "--json"});
  CHECK(json_lines(result.out).at(0)["rank"].is_null());
  CHECK(contains(result.err, "over the limit of 262144 bytes"));
}

TEST_CASE("kernel search: a file is known by its header, or by its name when compressed") {
  const Scratch folder;
  write_file(folder / "before the fix.csv", one_kernel());
  write_file(folder / "kernel_details.csv", one_kernel());
  REQUIRE(run_command({"gzip", folder / "kernel_details.csv"}).status == 0);
  for (const char* name : {"before the fix.csv", "kernel_details.csv.gz"})
    CHECK(json_lines(run({folder / name, "--json"}).out).at(0)["format"] == "kernels");
}

TEST_CASE("kernel search: two tables in one folder keep their reports apart") {
  const Scratch folder;
  const Path before = write_file(folder / "before.csv", one_kernel());
  const Path after = write_file(folder / "after.csv", one_kernel() + add_row("5", "2"));
  REQUIRE(run({before, after}).status == 0);
  CHECK(column(read_csv(folder / "ada-pa/before/op_statistic.csv"), "Count") == Strings{"1"});
  CHECK(column(read_csv(folder / "ada-pa/after/op_statistic.csv"), "Count") == Strings{"2"});
}

TEST_CASE("kernel reports never replace a vendor's file") {
  const Scratch folder;
  const Path table = write_file(folder / "kernel_details.csv", one_kernel());
  write_file(folder / "step_trace_time.csv", "the vendor's");
  const auto before = read_files(folder.path());
  const Scratch elsewhere;
  for (const Path& input : {table, write_file(elsewhere / "kernel_details.csv", one_kernel())}) {
    const Result result = run({input, "-o", folder.path()});
    CHECK(result.status == 1);
    CHECK(contains(result.err, "will not overwrite " + (folder / "step_trace_time.csv").string()));
    CHECK(read_files(folder.path()) == before);
  }
  for (int pass = 0; pass < 2; ++pass) CHECK(run({elsewhere.path(), "-o", elsewhere.path()}).status == 0);
}

}  // namespace
}  // namespace ada::test
