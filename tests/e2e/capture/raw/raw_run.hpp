#pragma once

#include <functional>

#include "tests/e2e/capture/made_capture.hpp"
#include "tests/e2e/capture/raw/scenes.hpp"

namespace ada::test::raw {

// A run on a made capture, which `change` may damage first.
inline CaptureRun run_raw(const MadeRaw& made, const Strings& flags = {},
                          std::size_t slice_size = MadeRaw::whole_records,
                          const std::function<void(const Path&)>& change = {}) {
  const Scratch folder;
  const Path top = made.write(folder.path(), slice_size);
  if (change) change(top);
  return CaptureRun(top, flags);
}

// The fixture, with the vendor's export of it if asked for.
inline Path copy_of_raw_fixture(const Path& top, bool with_export) {
  for (const auto& [name, bytes] : read_files(fixture("raw_ascend_pt"))) write_file(top / name, bytes);
  if (!with_export) return top;
  for (const auto& [name, bytes] : read_files(fixture("raw-export")))
    write_file(top / "ASCEND_PROFILER_OUTPUT" / name, bytes);
  return top;
}

// Such as "Add 3": each type with its number of kernels, the longest in all first.
inline Strings kernel_counts(const CaptureRun& run) {
  const Rows rows = read_csv(run.out / "op_statistic.csv");
  Strings counts = column(rows, "OP Type");
  for (std::size_t i = 0; const std::string& count : column(rows, "Count")) counts[i++] += " " + count;
  return counts;
}

// Such as "lost_slices 2", by name.
inline Strings problem_counts(const CaptureRun& run) {
  Strings counts;
  for (const auto& problem : run.json["problems"].items())
    counts.push_back(problem.key() + " " + problem.value().dump());
  return counts;
}

}  // namespace ada::test::raw
