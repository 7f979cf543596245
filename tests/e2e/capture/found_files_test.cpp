#include <fmt/core.h>

#include "pipeline/formats/capture/info_files.hpp"
#include "tests/e2e/capture/made_capture.hpp"
#include "tests/support/kernel_table.hpp"

namespace ada::test {
namespace {

struct CopiedCapture {
  CopiedCapture() { std::filesystem::copy(made_capture(), top, std::filesystem::copy_options::recursive); }

  // Only the first bytes of xz are needed.
  void pack(const std::string& name) const {
    std::filesystem::remove(output / name);
    write_file(output / (name + ".xz"), std::string("\xFD\x37zXZ\0\0\4", 8));
  }

  void keep_lines(const std::string& name, std::size_t count) const {
    std::string text;
    for (const std::string& line : lines(read_file(output / name))) {
      if (count == 0) break;
      text += line + '\n';
      --count;
    }
    write_file(output / name, text);
  }

  [[nodiscard]] Json problems(const Strings& flags = {}) const {
    return CaptureRun(top, flags).json["problems"];
  }

  Scratch folder;
  Path top = folder / "train_ascend_pt";
  Path output = top / "ASCEND_PROFILER_OUTPUT";
};

TEST_CASE("a capture is called by its folder, and a file that was named by its name") {
  const CopiedCapture capture;
  write_file(capture.output / "trace_view.json", made_trace().substr(0, made_trace().rfind(']')));
  const Result result =
      run({"train_ascend_pt", "--reporter=html", "-o", "out"}, {.cwd = capture.folder.path()});
  CHECK(result.out.starts_with("train_ascend_pt\n"));
  CHECK(contains(result.err, "train_ascend_pt: unclosed_timeline"));
  CHECK(contains(read_file(capture.folder / "out/kernel_details_report_0.html"), "<title>train_ascend_pt"));
  CHECK(run({"."}, {.cwd = capture.top}).out.starts_with("train_ascend_pt\n"));
  CHECK(run({"kernel_details.csv"}, {.cwd = capture.output}).out.starts_with("kernel_details.csv\n"));
  CHECK(CaptureRun(capture.top).json["input"] == (capture.output / "kernel_details.csv").string());
}

TEST_CASE("an error names the file that is at fault, not the next one") {
  const CopiedCapture capture;
  write_file(capture.output / "kernel_details.csv", "");
  CHECK(contains(CaptureRun(capture.top).result.err, "kernel_details.csv: the file is empty"));
}

TEST_CASE("a file that is packed in another way is counted, or else refused") {
  const CopiedCapture capture;
  write_file(capture.output / "trace_view.json.zip", "PK\3\4 a spare copy");
  CHECK(capture.problems().empty());
  std::filesystem::remove(capture.output / "trace_view.json.zip");
  capture.pack("trace_view.json");
  CHECK(capture.problems() == Json{{"packed_file", 1}});
  CHECK(capture.problems({"--no-timeline"}).empty());
  const Result strict = CaptureRun(capture.top, {"--strict"}).result;
  CHECK(strict.status == 3);
  CHECK(contains(strict.err, "trace_view.json.xz is left out: it is compressed with xz"));

  std::filesystem::remove(capture.output / "kernel_details.csv");
  for (const Path& input : {capture.top, capture.output, capture.output / "trace_view.json.xz"}) {
    const Result result = CaptureRun(input).result;
    CHECK(result.status == 1);
    CHECK(contains(result.err, "trace_view.json.xz: it is compressed with xz"));
    CHECK(contains(result.err, "xz -d"));
  }
  for (const char* name : {"kernel_details.csv", "operator_memory.csv"}) {
    const CopiedCapture other;
    other.pack(name);
    CHECK(other.problems() == Json{{"packed_file", 1}});
  }
}

TEST_CASE("memory tables need no timeline") {
  const CopiedCapture capture;
  const Json alive = CaptureRun(capture.top).json["tables"]["memory_peak"];
  REQUIRE(alive.size() == 3);
  std::filesystem::remove(capture.output / "trace_view.json");
  CHECK(CaptureRun(capture.top).json["tables"]["memory_peak"] == alive);
  CHECK_FALSE(CaptureRun(capture.top, {"--no-timeline"}).json["tables"].contains("memory_peak"));

  std::filesystem::remove(capture.output / "kernel_details.csv");
  std::filesystem::remove(capture.top / "profiler_info_0.json");
  CHECK(contains(CaptureRun(capture.top).result.err, "no table or timeline"));
}

TEST_CASE("a memory table that is cut is counted, at a line's end too") {
  const Json cut{{"cut_memory_table", 1}};
  for (const auto& [table, rows] :
       {std::pair("memory_record.csv", 6U), std::pair("operator_memory.csv", 4U)}) {
    CAPTURE(table);
    for (std::size_t kept = 0; kept < rows; ++kept) {
      const CopiedCapture capture;
      capture.keep_lines(table, 1 + kept);
      CHECK(capture.problems() == cut);
    }
    const CopiedCapture capture;
    const std::string whole = read_file(capture.output / table);
    write_file(capture.output / table, whole.substr(0, whole.rfind("NPU:") + 2));
    CHECK(capture.problems() == cut);
    write_file(capture.output / table, whole.substr(0, whole.rfind("NPU:") + 5));
    CHECK(capture.problems().empty());
  }
  const CopiedCapture capture;
  capture.keep_lines("memory_record.csv", 1);
  append_file(capture.output / "memory_record.csv", "APP,1760000000029500.000,,2109.6,,,NPU:0\n");
  CHECK(capture.problems() == cut);
  std::filesystem::remove(capture.output / "memory_record.csv");
  CHECK(capture.problems() == cut);
}

TEST_CASE("a memory table with a size that is no number, or without a column, is counted") {
  const CopiedCapture capture;
  const Path table = capture.output / "operator_memory.csv";
  const std::string whole = read_file(table);
  write_file(table, std::string(whole).insert(whole.find("32768.0") + 7, " KB"));
  CHECK(capture.problems()["bad_memory_row"] == 1);
  write_file(table, std::string(whole).replace(whole.find("Size(KB)"), 4, "Mass"));
  CHECK(capture.problems() == Json{{"unusable_file", 1}});
}

TEST_CASE("a missing slice of a table is counted") {
  const auto missing = [](const Strings& names) {
    const Scratch folder;
    for (int i = 0; const std::string& name : names)
      write_file(folder / fmt::format("op_summary_{}.csv", name),
                 summary_columns() + '\n' + add_row(std::to_string(10 * ++i), "2"));
    return CaptureRun(folder.path()).json["problems"].value("missing_slice", 0);
  };
  CHECK(missing({"1"}) == 0);
  CHECK(missing({"slice_0_1", "slice_1_1", "slice_2_2"}) == 0);
  CHECK(missing({"1", "slice_1_1"}) == 0);
  CHECK(missing({"slice_0_1"}) == 1);
  CHECK(missing({"slice_1_1"}) == 1);
  CHECK(missing({"slice_0_1", "slice_3_1"}) == 2);

  const Scratch folder;
  const Path slice =
      write_file(folder / "op_summary_slice_1_1.csv", summary_columns() + '\n' + add_row("1", "2"));
  const Result found = CaptureRun(folder.path(), {"--strict"}).result;
  CHECK(found.status == 3);
  CHECK(contains(found.err, "op_summary lacks slice 0"));
  const Result named = CaptureRun(slice, {"--strict"}).result;
  CHECK(named.status == 0);
  CHECK(contains(named.err, "one slice of a table"));
}

TEST_CASE("a missing slice of a timeline is counted") {
  const Scratch folder;
  const Path first = write_file(folder / "msprof_slice_0_20260101000000.json", made_trace());
  const std::string names = R"([{"ph": "M", "name": "process_name", "pid": 99, "args": {"name": "CANN"}}])";
  CHECK(CaptureRun(folder.path()).json["problems"] == Json{{"missing_slice", 1}});
  write_file(folder / "msprof_slice_10_20260101000001.json", names);
  CHECK(CaptureRun(first).json["problems"] == Json{{"missing_slice", 9}});
  std::filesystem::rename(folder / "msprof_slice_10_20260101000001.json",
                          folder / "msprof_slice_1_20260101000001.json");
  CHECK(CaptureRun(folder.path(), {"--strict"}).result.status == 0);
}

TEST_CASE("an archive, a memory snapshot and an operator's profile are each called what they are") {
  const CopiedCapture capture;
  const Scratch folder;
  REQUIRE(run_shell(fmt::format("mkdir '{0}/sent' && tar -czf '{0}/sent/a.tgz' train_ascend_pt && "
                                "tar -cf '{0}/b.tar' -C '{1}' kernel_details.csv",
                                folder.path().string(), capture.output.string()),
                    {.cwd = capture.folder.path()})
              .status == 0);
  const Path table =
      write_file(folder / "op/OPPROF_20260101_AB/OpBasicInfo.csv", "Op Name,Op Type\nAdd,vector\n");
  write_file(folder / "op/OPPROF_20260101_AB/dump/op_basic_info.txt", "Add\n");
  for (const auto& item : std::vector<std::pair<Path, std::string>>{
           {folder / "sent/a.tgz", "tar -xf"},
           {folder / "sent", "a.tgz: it is a tar archive"},
           {folder / "b.tar", "tar -xf"},
           {write_file(folder / "a.zip", "PK\3\4 train_ascend_pt/"), "unzip"},
           {write_file(folder / "a.xlsx", "PK\3\4 [Content_Types].xml"), "as CSV"},
           {write_file(folder / "a.tar.bz2", "BZh91AY&SY"), "bzip2"},
           {write_file(folder / "snapshot.pickle", "\x80\4\x95}\x94(\x8C\x08segments\x94]"),
            "memory snapshot"},
           {write_file(folder / "model.pt", "PK\3\4 model/data.pkl"), "checkpoint"},
           {table.parent_path(), "msprof op"},
           {folder / "op", "msprof op"}}) {
    for (const Strings& command :
         {Strings{item.first, "-o", folder / "out"}, Strings{"diff", item.first, item.first}}) {
      const Result result = run(command);
      CHECK(result.status == 1);
      CHECK(contains(result.err, item.second));
      CHECK_FALSE(contains(result.err, "GE_PROFILING"));
    }
  }
  CHECK(contains(CaptureRun(table).result.err, "msprof op"));
  CHECK(contains(CaptureRun("-", {}, read_file(folder / "sent/a.tgz")).result.err,
                 "standard input: it is a tar"));
}

TEST_CASE("a capture's profiler and card are known from the files around it") {
  const auto info_of = [](const char* file, const std::map<std::string, std::string>& others = {}) {
    const Scratch folder;
    for (const auto& [name, text] : others) write_file(folder / name, text);
    return capture::read_capture_info(write_file(folder / file, ""));
  };
  const char* table = "ASCEND_PROFILER_OUTPUT/kernel_details.csv";
  CHECK(info_of(table).profiler.empty());
  CHECK(info_of("a_ascend_pt/ASCEND_PROFILER_OUTPUT/kernel_details.csv").profiler == "torch_npu");
  CHECK(info_of("a_ascend_ms/PROF_1/mindstudio_profiler_output/op_summary_1.csv").profiler == "MindSpore");
  CHECK(info_of(table, {{"profiler_info.json", R"({"config": {"common_config": {}}})"}}).profiler ==
        "torch_npu");
  CHECK(info_of(table, {{"profiler_info_0.json", R"({"ms_version": "2.6.0"})"}}).profiler == "MindSpore");
  CHECK(info_of(table, {{"ASCEND_PROFILER_OUTPUT/ascend_mindspore_profiler_0.db", ""}}).profiler ==
        "MindSpore");

  const std::map<std::string, std::string> card{
      {"PROF_1/device_3/info.json.3", R"({"DeviceInfo": [{"ai_core_num": 20, "aic_frequency": "1650"}]})"},
      {"PROF_1/device_3/info.json.3.done", "filesize:70"}};
  CHECK(info_of("PROF_1/msprof_1.db", card).profiler == "msprof");
  for (const char* file : {table, "PROF_1/msprof_1.db", "PROF_1/device_3/summary/op_summary_3_1.csv"}) {
    CHECK(info_of(file, card).cores.count == 20);
    CHECK(info_of(file, card).cores.megahertz == 1650);
  }
}

TEST_CASE("MindSpore's folder is one capture, as torch_npu's is") {
  const Scratch folder;
  write_file(folder / "a_ascend_ms/PROF_1/mindstudio_profiler_output/op_summary_1.csv",
             summary_columns() + '\n' + add_row("1", "2"));
  CHECK(run({"."}, {.cwd = folder.path()}).out.starts_with("./a_ascend_ms\n"));
  CHECK(std::filesystem::exists(folder / "a_ascend_ms/ada-pa/op_statistic.csv"));
}

}  // namespace
}  // namespace ada::test
