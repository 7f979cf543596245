#pragma once

#include <string>

#include "pipeline/graph/report_dump.hpp"

namespace ada::cli {

// Whether the dump is a profile of devices with time to break down.
bool has_breakdown(const DumpReport& report);

// One screen for such a dump: the headline, the breakdown, the changes, the largest kernel types and notes.
std::string capture_text(const DumpReport& report, const ReportOptions& options);

}  // namespace ada::cli
