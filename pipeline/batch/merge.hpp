#pragma once

#include <filesystem>
#include <optional>
#include <string>

#include "core/io/budget.hpp"
#include "pipeline/batch/records.hpp"
#include "stages/job/job.hpp"

namespace ada {

struct MergeOptions {
  // Inputs of different formats measure different things, so a merge takes those of one: by default GE logs,
  // or else the commonest.
  std::optional<std::string> format;
  Budget budget;
  bool sums_ops = true;  // a verdict does not need Job::ops
};

// Adds up what a batch stored, one dump at a time. The job has no rank if no input is done.
Job merge_batch(const batch::Store& state, const batch::Manifest& manifest, const MergeOptions& options);
// The same for the latest batch in an output folder.
Job merge_batch(const std::filesystem::path& output, const MergeOptions& options);

}  // namespace ada
