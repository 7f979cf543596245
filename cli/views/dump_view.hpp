#pragma once

#include <string>

#include "pipeline/graph/report_dump.hpp"
#include "sinks/tables/json_views.hpp"

namespace ada::cli {

// One warning for each kind of problem.
void warn_of_problems(const std::string& title, const Problems& problems);
// A screenful for people.
std::string dump_text(const DumpReport& report, const ReportOptions& options);

// For --json.
Json dump_json(const DumpReport& report, std::size_t top);

}  // namespace ada::cli
