#include <fmt/core.h>

#include <filesystem>

#include "tests/e2e/capture/raw/raw_run.hpp"

namespace ada::test::raw {
namespace {

namespace fs = std::filesystem;

constexpr const char* track_slice = "host/data/aging.compact.task_track.slice_";
constexpr const char* log_slice = "device_0/data/stars_soc.data.0.slice_";

// Forty kernels, with two logs of 64 bytes and one track of 64 bytes each.
MadeRaw forty_kernels() {
  MadeRaw made;
  for (std::uint16_t id = 0; id < 40; ++id) {
    made.launch(100 + (10 * id), {2, id}, {"Add_1", "Add"});
    made.run({2, id}, {110 + (10 * id), 115 + (10 * id)});
  }
  return made;
}

CaptureRun run_changed(const MadeRaw& made, std::size_t slice_size,
                       const std::function<void(const Path&)>& change) {
  return run_raw(made, {}, slice_size, change);
}

Path slice_in(const Path& top, const char* series, int number) {
  return top / (series + std::to_string(number));
}

TEST_CASE("task ids wrap, and a lost record costs only its own task") {
  // A slice has 20,480 tracks, and the flip is in the fourth and last.
  const MadeRaw made = wrapped_ids(500, -3000);
  constexpr std::size_t slice = MadeRaw::whole_records;
  const CaptureRun whole = run_raw(made, {"--strict"});
  CHECK(whole.result.status == 0);
  CHECK(kernel_counts(whole) == Strings{"Early 65535", "Late 500"});

  const CaptureRun aged = run_changed(made, slice, [](const Path& top) {
    fs::remove(top / "device_0/data/ts_track.data.0.slice_0");
    for (const int number : {0, 1, 2}) fs::remove(slice_in(top, track_slice, number));
  });
  CHECK(kernel_counts(aged) == Strings{"Early 4095", "Late 500"});
  CHECK(problem_counts(aged) == Strings{"lost_slices 3", "unknown_kernels 61440"});

  const CaptureRun killed =
      run_changed(made, slice, [](const Path& top) { fs::remove(slice_in(top, track_slice, 3)); });
  CHECK(kernel_counts(killed) == Strings{"Early 61440"});
  CHECK(problem_counts(killed) == Strings{"unknown_kernels 4595"});
}

TEST_CASE("slices that aged out leave the records that are whole") {
  const CaptureRun raw =
      run_changed(forty_kernels(), 1000, [](const Path& top) { fs::remove(slice_in(top, log_slice, 0)); });
  CHECK(kernel_counts(raw) == Strings{"Add 32"});
  CHECK(problem_counts(raw) == Strings{"cut_records 1", "launches_without_tasks 8", "lost_slices 1"});
}

TEST_CASE("a series that has both aged out and been cut is read by its magic numbers") {
  const CaptureRun raw = run_changed(forty_kernels(), 1000, [](const Path& top) {
    fs::remove(slice_in(top, log_slice, 0));
    fs::resize_file(slice_in(top, log_slice, 5), 70);
  });
  CHECK(kernel_counts(raw) == Strings{"Add 31"});
  CHECK(problem_counts(raw) ==
        Strings{"cut_records 2", "launches_without_tasks 8", "lost_slices 1", "unpaired_records 1"});
}

TEST_CASE("the slices after one that is cut are still read") {
  const CaptureRun raw = run_changed(
      forty_kernels(), 1280, [](const Path& top) { fs::resize_file(slice_in(top, log_slice, 1), 130); });
  CHECK(kernel_counts(raw) == Strings{"Add 31"});
  CHECK(problem_counts(raw) == Strings{"cut_records 1", "launches_without_tasks 9", "lost_logs 1"});
}

TEST_CASE("lost logs are counted by their numbers, and --strict fails on them") {
  const CaptureRun raw = run_changed(forty_kernels(), 1 << 20, [](const Path& top) {
    write_file(slice_in(top, log_slice, 0), read_file(slice_in(top, log_slice, 0)).erase(640, 192));
    CHECK(CaptureRun(top, {"--strict"}).result.status == 3);
  });
  CHECK(kernel_counts(raw) == Strings{"Add 38"});
  CHECK(problem_counts(raw) == Strings{"launches_without_tasks 2", "lost_logs 1", "unpaired_records 1"});
}

TEST_CASE("records that are zeros, or have an impossible time, are counted") {
  const CaptureRun raw = run_changed(forty_kernels(), 1 << 20, [](const Path& top) {
    std::string tracks = read_file(slice_in(top, track_slice, 0));
    write_file(slice_in(top, track_slice, 0), tracks.replace(64, 1280, 1280, '\0').replace(16, 8, 8, '\x7F'));
  });
  CHECK(kernel_counts(raw) == Strings{"Add 19"});
  CHECK(problem_counts(raw) == Strings{"damaged_records 21", "unknown_kernels 21"});
}

TEST_CASE("without its dictionaries, a capture's kernels have numbers for names") {
  const CaptureRun raw = run_changed(forty_kernels(), 1 << 20, [](const Path& top) {
    for (const char* name : {"hash_dic", "type_info_dic"})
      fs::remove(top / fmt::format("host/data/unaging.additional.{}.slice_0", name));
  });
  REQUIRE(raw.result.status == 0);
  CHECK(column(read_csv(raw.out / "step_trace_time.csv"), "Computing") == Strings{"200"});
  CHECK(problem_counts(raw) == Strings{"missing_files 1", "unknown_names 240"});
}

}  // namespace
}  // namespace ada::test::raw
