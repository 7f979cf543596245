#pragma once

#include <filesystem>

#include "stages/model/dump.hpp"

namespace ada::capture {

// Adds to the dump's DeviceWork what the files in a capture's folder say about its job.
void add_job_files(const std::filesystem::path& capture, const FilterOptions& filter, const Budget& budget,
                   Dump& dump);

}  // namespace ada::capture
