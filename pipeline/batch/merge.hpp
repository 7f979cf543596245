#pragma once

#include <filesystem>
#include <optional>
#include <string>

#include "stages/compare/job.hpp"

namespace ada {

// Adds up what the latest batch stored in `output`, one dump at a time. Inputs of different formats measure
// different things, so it takes those of `format`: by default GE logs, or else the commonest.
// The job has no rank if no input is done.
Job merge_batch(const std::filesystem::path& output, const std::optional<std::string>& format);

}  // namespace ada
