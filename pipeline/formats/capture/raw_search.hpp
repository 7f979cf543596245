#pragma once

#include <filesystem>
#include <optional>

#include "pipeline/formats/capture/search.hpp"
#include "pipeline/formats/format.hpp"
#include "stages/timeline/records/importer.hpp"

namespace ada::capture {

// If a capture that was found in a folder has no export, or one that is not whole beside raw data that can be
// read, its path becomes its folder, and its files gain the raw ones.
void fall_back_on_raw_data(FoundCapture& found);

// Whether raw data can be read in place of an export that turns out to be of no use.
bool has_raw_data_instead(const Input& input, const ReportOptions& options);

// For an export that has been read. Counts a capture that is unfinished, and throws a ContentError if the
// raw data can be read instead and has more.
void check_export(const Input& input, const ReportOptions& options, Recording& recording);

// Nothing if the export is to be read. `top` is the capture's. Throws if raw data is needed and there is
// none.
std::optional<ProfileFile> raw_data_to_read(const Input& input, const std::filesystem::path& top,
                                            const ReportOptions& options);

}  // namespace ada::capture
