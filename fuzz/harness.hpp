#pragma once

#include <cstdint>
#include <filesystem>
#include <string>
#include <string_view>

#include "pipeline/formats/format.hpp"

namespace ada::fuzz {

// Each target defines this. It may throw an Error; any other exception, and any crash, is a finding.
void try_bytes(std::string_view bytes);

// Reads the bytes as a file of this format and name, and analyses its dumps. The result must not depend on
// the block size or the budget. Some inputs also go through every report.
void read_as(const Format& format, const std::string& file_name, std::string_view bytes);

// The same for a path that the target has written in the scratch folder. `choice` picks the further checks.
void read_path(const Format& format, const std::filesystem::path& path, std::uint64_t choice);
const std::filesystem::path& scratch_folder();

}  // namespace ada::fuzz
