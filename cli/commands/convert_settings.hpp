#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "cli/commands/command.hpp"
#include "core/io/budget.hpp"
#include "pipeline/batch/shard.hpp"
#include "sinks/output/report_options.hpp"

namespace ada::cli {

// The arguments of the main command.
struct ConvertSettings {
  std::vector<std::string> paths;
  std::optional<std::filesystem::path> output;
  ReportOptions options;
  Budget budget;
  std::size_t batch_memory = 0;  // for all inputs that are converted side by side
  bool json = false;
  bool strict = false;
  bool quiet = false;

  bool follow = false;
  bool tee = false;
  std::optional<int> pid;

  std::optional<std::filesystem::path> list;
  bool resume = false;
  std::optional<Shard> shard;

  [[nodiscard]] Status status(bool has_failed, bool has_problems) const {
    if (has_failed) return Status::failed;
    return strict && has_problems ? Status::check_failed : Status::ok;
  }
};

// Files and folders that are complete, from one to a cluster's.
Status convert_finished(const ConvertSettings& settings);
// Logs under -f, or one pipe.
Status convert_live(const ConvertSettings& settings);

}  // namespace ada::cli
