#pragma once

#include <string>
#include <string_view>

#include "pipeline/graph/report_dump.hpp"

namespace ada::cli {

// Whether the dump is a profile of devices with time to break down.
bool has_breakdown(const DumpReport& report);

// One screen for such a dump: the headline, the breakdown, the changes, the largest kernel types and notes.
std::string capture_text(const DumpReport& report, const ReportOptions& options);

// A list of changes: its title, and each action with its saving at the right edge and its evidence below.
std::string changes_title_text(std::string_view saving_title);
std::string numbered_change_text(const Finding& finding, std::size_t number);

}  // namespace ada::cli
