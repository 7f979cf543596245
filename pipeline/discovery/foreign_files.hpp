#pragma once

#include <filesystem>
#include <optional>
#include <string_view>

#include "core/model/error.hpp"

// What people take for a profile, and ada-pa cannot read. Each error says what it is, and what to do.
namespace ada {

// For an archive, a pickle and the like, by the first decompressed bytes.
std::optional<ContentError> foreign_content(std::string_view head);

// The same for a file, and for what `msprof op` wrote: a folder OPPROF_*, or a file within one.
std::optional<ContentError> foreign_input(const std::filesystem::path& path);

bool is_operator_profile(const std::filesystem::path& folder);

}  // namespace ada
