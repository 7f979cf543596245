#pragma once

#include <filesystem>

#include "stages/capture/job_records.hpp"
#include "stages/model/recording.hpp"

namespace ada::capture {

// Adds to the recording's DeviceWork what the files in a capture's folder say about its job.
void add_job_files(const std::filesystem::path& capture, const FilterOptions& filter, const Budget& budget,
                   Recording& recording);

// analysis.db holds what communication.json, its matrix and step_trace_time.csv hold. Returns how many rows
// had an impossible figure. Throws an Error.
std::int64_t read_analysis_database(const std::filesystem::path& path, const std::filesystem::path& temp_dir,
                                    JobRecords& records);

}  // namespace ada::capture
