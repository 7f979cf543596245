#pragma once

#include <filesystem>
#include <functional>

#include "pipeline/graph/analysis.hpp"
#include "stages/diff/run.hpp"

namespace ada {

struct RunRequest {
  const ReportOptions& options;
  const Budget& budget;
  bool skips_first = false;  // leaves out the first call that each rank makes of each owner and event
  std::function<void(const std::string& title, const Problems&)> on_problems;
  std::function<void(const std::string&)> on_warning;
  ProgressHandler on_progress;
};

// An ops report, or all recordings of a log, a capture or a folder of either. Writes no report.
Run load_run(const std::filesystem::path& path, const RunRequest& request);

}  // namespace ada
