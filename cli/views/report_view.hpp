#pragma once

#include <string>
#include <vector>

#include "pipeline/graph/report_recording.hpp"

namespace ada::cli {

std::string problem_text(const std::string& title, const Problem& problem);
// One warning for each kind of problem.
void warn_of_problems(const std::string& title, const Problems& problems);

// One screen of text for people.
std::string report_text(const RecordingReport& report, const ReportOptions& options);
// As a list. Empty if there are none.
std::string findings_text(const std::vector<Finding>& findings);

}  // namespace ada::cli
