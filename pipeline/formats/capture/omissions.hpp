#pragma once

#include <span>

#include "pipeline/formats/format.hpp"
#include "stages/timeline/records/importer.hpp"

namespace ada::capture {

// Counts what an export should have had beside the files that were read: missing slices, and files that are
// packed in a way that ada-pa cannot undo. Those are among the input's companions.
void count_omissions(const Input& input, std::span<const ProfileFile> read, bool skips_timeline,
                     Recording& recording);

}  // namespace ada::capture
