#include <fmt/core.h>

#include <filesystem>
#include <random>

#include "tests/e2e/capture/raw/raw_run.hpp"

namespace ada::test::raw {
namespace {

namespace fs = std::filesystem;

constexpr const char* made_run = "PROF_000001_20260101000000000_MADE";
constexpr const char* first_logs = "device_0/data/stars_soc.data.0.slice_0";

void add_done_files(const Path& top) {
  for (const auto& [name, bytes] : read_files(top)) {
    if (contains(name, ".slice_"))
      write_file(top / (name + ".done"),
                 fmt::format("filesize:{}\nstarttime:0\nendtime  :0\n", bytes.size()));
  }
}

// Deletes, empties and cuts each file in turn. A size that is a multiple of `unit` cuts no record.
void damage_each_file(const Path& top, std::size_t unit) {
  std::mt19937 random(29);  // NOLINT(cert-msc32-c,cert-msc51-cpp): a test must repeat
  const CaptureRun whole(top, {"--strict"});
  REQUIRE(whole.result.status == 0);
  const auto reports = read_files(whole.out.path());
  for (const auto& file : read_files(top)) {
    const std::string& name = file.first;
    const std::string& bytes = file.second;
    const bool is_slice = contains(name, ".slice_") && !name.ends_with(".done");
    const std::size_t cut = random() % bytes.size();
    for (const std::size_t size : {std::string::npos, std::size_t{0}, is_slice ? cut - (cut % unit) : cut}) {
      // A run without a long pause has no such file either.
      if (size == std::string::npos && name.ends_with("gc_record")) continue;
      CAPTURE(name);
      CAPTURE(size);
      write_file(top / name, bytes.substr(0, size));
      if (size == std::string::npos) fs::remove(top / name);
      const CaptureRun damaged(top);
      if (damaged.result.status != 0) {
        CHECK(!is_slice);
        CHECK(contains(damaged.result.err, Path(name).filename().string()));
      } else if (damaged.json["problems"].empty()) {
        CHECK(read_files(damaged.out.path()) == reports);
        CHECK(damaged.json["tables"] == whole.json["tables"]);
        CHECK(damaged.said() == whole.said());
      }
    }
    write_file(top / name, bytes);
  }
}

TEST_CASE("any file that is deleted, emptied or cut gives the same figures or a problem") {
  const Scratch folder;
  SUBCASE("a capture of torch_npu, without .done files") {
    damage_each_file(copy_of_raw_fixture(folder / "a_ascend_pt", false), 1);
  }
  for (const auto& [name, made] :
       {std::pair("kernels", eager_kernels()), std::pair("a graph", replayed_graph()),
        std::pair("a fused op", aicpu_collective(true))}) {
    SUBCASE(name) {
      const Path top = made.write(folder.path());
      add_done_files(top);
      damage_each_file(top, 128);
    }
  }
}

TEST_CASE("a problem names its file, and says how much is lost") {
  const Scratch folder;
  const Path top = eager_kernels().write(folder.path());
  add_done_files(top);
  fs::resize_file(top / first_logs, 256);
  const CaptureRun cut(top);
  CHECK(problem_counts(cut) == Strings{"launches_without_tasks 2", "wrong_file_size 1"});
  CHECK(contains(cut.result.err, "stars_soc.data.0.slice_0 has 256 of 768 bytes"));
  CHECK(contains(cut.result.err, "stars_soc.data.0 lacks 2 of 4 tasks"));
  fs::remove(top / first_logs);
  CHECK(contains(CaptureRun(top).result.err, "stars_soc.data.0.slice_0 is missing, and had 768 bytes"));
}

TEST_CASE("the settings and the other files show which files must exist") {
  const std::string run = made_run;
  for (const auto& [removed, named] : std::vector<std::pair<std::string, std::string>>{
           {"FRAMEWORK", "torch.op_range is missing"},
           {"FRAMEWORK/torch.op_mark", "torch.op_mark lacks 15 dequeues"},
           {"FRAMEWORK/torch.memory_usage", "torch.memory_usage is missing"},
           {run, "PROF_*/host is missing"},
           {run + "/device_0", "stars_soc.data is missing"},
           {run + "/host/data/aging.api_event.data.slice_0", "api_event.data is missing"},
           {run + "/host/data/unaging.additional.context_id_info.slice_0",
            "context_id_info lacks 3 tasks"}}) {
    const Scratch folder;
    const Path top = copy_of_raw_fixture(folder / "a_ascend_pt", false);
    fs::remove_all(top / removed);
    const Result result = CaptureRun(top, {"--strict"}).result;
    CHECK(result.status == 3);
    CHECK(contains(result.err, named));
  }
}

TEST_CASE("a task that ends long after the capture is skipped") {
  MadeRaw made = eager_kernels();
  made.launch(600, {2, 3}, {"Late", "Late"});
  made.run({2, 3}, {610, 20'000'000});
  const CaptureRun raw = run_raw(made);
  CHECK(problem_counts(raw) == Strings{"damaged_records 1", "unpaired_records 1"});
  CHECK(column(read_csv(raw.out / "step_trace_time.csv"), "Computing") == Strings{"125"});
}

TEST_CASE("tasks that run while profiling starts or stops are no problem") {
  MadeRaw made = eager_kernels();
  SUBCASE("the start of one is of the warm-up") {
    made.launch(-900, {4, 0}, {"WarmUp", "WarmUp"});
    made.run({4, 0}, {-800, 50});
    made.drop_log(-800);
  }
  SUBCASE("one was launched before") { made.run({2, 0xFFFE}, {10, 50}); }
  SUBCASE("the device is busy at the stop") {
    made.launch(600, {2, 3}, {"Long", "Long"});
    made.launch(610, {2, 4}, {"Next", "Next"});
    made.run({2, 3}, {620, 900});
    made.drop_log(900);
    CHECK(problem_counts(run_raw(made)) == Strings{"launches_without_tasks 1", "unpaired_records 1"});
    made.track(700, {0, 0}, "PROFILING_DISABLE");
    made.run({0, 0}, {710, 711}, 3);
  }
  const CaptureRun raw = run_raw(made, {"--strict"});
  REQUIRE(raw.result.status == 0);
  CHECK(kernel_counts(raw) == kernel_counts(run_raw(eager_kernels())));
}

// The fixture, after `count` more ops of 1 µs that each have a stack of their own.
Path fixture_with_ops(const Path& top, int count, std::size_t stack_length) {
  Record ops(0);
  for (int i = 0; i < count; ++i) {
    Record op(58);
    op.set(0, 8, MadeRaw::host_ticks(1000))
        .set(8, 8, MadeRaw::host_ticks(1001))
        .set(16, 8, ~0ULL)
        .set(32, 8, 7);
    op.add(2, "aten::extra")
        .add(8, fmt::format("a.py(1): f;b.py({}): {}", i, std::string(stack_length, 'g')));
    ops.add(1, op.bytes);
  }
  const Path file = copy_of_raw_fixture(top, false) / "FRAMEWORK/torch.op_range";
  write_file(file, ops.bytes + read_file(file));
  return file;
}

TEST_CASE("reading goes on after a damaged page") {
  const Scratch folder;
  const Path top = folder / "a_ascend_pt";
  const Path file = fixture_with_ops(top, 100, 100);
  const Strings steps = CaptureRun(top).rows("step_trace_time.csv");
  for (const char filling : {'\0', '\xA5'}) {
    write_file(file, read_file(file).replace(4096, 4096, 4096, filling));
    const CaptureRun raw(top);
    CHECK(raw.rows("step_trace_time.csv") == steps);
    CHECK(contains(read_file(raw.out / "host_ops.csv"), "aten::extra,80,"));
    CHECK(contains(raw.result.err, "torch.op_range loses 4"));
    CHECK(CaptureRun(top, {"--block-size", "1"}).result.err == raw.result.err);
  }
}

TEST_CASE("only the first call stacks of raw data are kept whole") {
  const Scratch folder;
  fixture_with_ops(folder / "a_ascend_pt", 1200, 3900);
  const CaptureRun raw(folder / "a_ascend_pt", {"--strict", "--reporter", "perfetto"});
  CHECK(raw.result.status == 0);
  CHECK(contains(raw.result.err, "too many different call stacks"));
}

}  // namespace
}  // namespace ada::test::raw
