#pragma once

#include <cstdint>
#include <filesystem>

#include "stages/capture/job_records.hpp"

namespace ada::capture {

// analysis.db holds what communication.json, its matrix and step_trace_time.csv hold. Returns how many rows
// had an impossible figure. Throws an Error.
std::int64_t read_analysis_database(const std::filesystem::path& path, const std::filesystem::path& temp_dir,
                                    JobRecords& records);

}  // namespace ada::capture
