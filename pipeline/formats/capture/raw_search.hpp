#pragma once

#include <filesystem>
#include <optional>

#include "pipeline/formats/capture/search.hpp"
#include "pipeline/formats/format.hpp"
#include "stages/timeline/importer.hpp"

namespace ada::capture {

// If a capture that was found in a folder has no export, or one that is not whole beside raw data that can be
// read, its path becomes its folder, and its files gain the raw ones.
void fall_back_on_raw_data(FoundCapture& found);

// Nothing if the export is to be read. `top` is the capture's. Throws if raw data is needed and there is
// none.
std::optional<ProfileFile> raw_data_to_read(const Input& input, const std::filesystem::path& top,
                                            const ReportOptions& options);

}  // namespace ada::capture
