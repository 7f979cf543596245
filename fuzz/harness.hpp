#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include "pipeline/formats/format.hpp"

namespace ada::fuzz {

// Each target defines this. It may throw an Error; any other exception, and any crash, is a finding.
void try_bytes(std::string_view bytes);

// Reads the bytes as a file of this format and name, and analyses its dumps. The result must not depend on
// the block size or the budget. Some inputs also go through every report.
void read_as(const Format& format, const std::string& file_name, std::string_view bytes);

}  // namespace ada::fuzz
