#pragma once

#include <filesystem>
#include <functional>
#include <optional>
#include <string>

#include "core/io/budget.hpp"
#include "pipeline/batch/records.hpp"
#include "stages/job/job.hpp"

namespace ada {

struct MergeOptions {
  // Inputs of different formats measure different things, so a merge takes those of one: by default GE logs,
  // or else the most common format.
  std::optional<std::string> format;
  Budget budget;
  bool sums_ops = true;                         // a verdict does not need Job::ops
  std::optional<std::filesystem::path> output;  // in which to look for the ranks' own pages
};

// Gets the jobs of a batch one at a time, in order of their start. Only the last tells what the batch lacks.
using JobHandler = std::function<void(const Job&, bool is_last)>;

// Adds up what a batch stored, one recording at a time. If no input is done, there is one job without a rank.
void merge_batch(const batch::Store& state, const batch::Manifest& manifest, const MergeOptions& options,
                 const JobHandler& take);
// The same for the latest batch in an output folder.
void merge_batch(const std::filesystem::path& output, MergeOptions options, const JobHandler& take);

}  // namespace ada
