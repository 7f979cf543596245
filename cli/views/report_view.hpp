#pragma once

#include <string>

#include "pipeline/graph/report_recording.hpp"
#include "sinks/tables/json_views.hpp"

namespace ada::cli {

// One warning for each kind of problem.
void warn_of_problems(const std::string& title, const Problems& problems);
// A screenful for people.
std::string report_text(const RecordingReport& report, const ReportOptions& options);

// For --json.
Json report_json(const RecordingReport& report, std::size_t top);

}  // namespace ada::cli
