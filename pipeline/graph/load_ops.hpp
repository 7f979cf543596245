#pragma once

#include <filesystem>
#include <functional>

#include "pipeline/graph/analysis.hpp"
#include "stages/reduce/op_table.hpp"

namespace ada {

struct OpsRequest {
  const ReportOptions& options;
  const Budget& budget;
  bool skips_first = false;  // leaves out the first call that each rank makes of each owner and event
  std::function<void(const std::string& title, const Problems&)> on_problems;
  ProgressHandler on_progress;
};

// The totals of an ops report, or of all dumps of a log or capture. Writes no report.
OpTable load_ops(const std::filesystem::path& path, const OpsRequest& request);

}  // namespace ada
