#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "stages/attribute/filter.hpp"

namespace ada {

enum class Compression : std::uint8_t { none, zstd, gzip };

// All that decides what the reports hold.
struct ReportOptions {
  std::vector<std::string> reporters;  // as the user named them
  FilterOptions filter;
  std::optional<std::int64_t> dump;  // only this one
  std::size_t top = 10;
  bool trace_as_array = false;
  bool absolute_time = false;
  Compression compression = Compression::none;
  Nanos gc_threshold = 0;                   // shorter pauses of Python's collector are left out
  bool skips_timeline = false;              // of a capture that has a kernel table too
  bool reads_raw = false;                   // even where a capture has been exported
  std::optional<std::string> iteration_at;  // an RE2 pattern for what begins each iteration
  std::optional<double> peak_tflops;
  bool shows_all_tables = false;  // in the terminal, so no file depends on it
  char step_layout = 'a';         // of the step trace CSV

  // The same text for options that give the same files.
  [[nodiscard]] std::string signature() const;
};

}  // namespace ada
