#pragma once

#include <filesystem>

#include "stages/model/recording.hpp"

namespace ada::capture {

// Adds to the recording's DeviceWork what the files in a capture's folder say about its job.
void add_job_files(const std::filesystem::path& capture, const FilterOptions& filter, const Budget& budget,
                   Recording& recording);

}  // namespace ada::capture
