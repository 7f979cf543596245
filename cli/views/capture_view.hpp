#pragma once

#include <string>
#include <string_view>

#include "pipeline/graph/report_recording.hpp"

namespace ada::cli {

// Whether the recording is a profile of devices with time to break down.
bool has_breakdown(const RecordingReport& report);

// One screen for such a recording: the headline, the breakdown, the changes, the largest kernel types and
// notes.
std::string capture_text(const RecordingReport& report, const ReportOptions& options);

// A list of changes: its title, and each action with its saving at the right edge and its evidence below.
std::string changes_title_text(std::string_view saving_title);
std::string numbered_change_text(std::size_t number, const std::string& action, std::string_view saving,
                                 std::string_view evidence);

}  // namespace ada::cli
