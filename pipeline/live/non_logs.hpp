#pragma once

#include <filesystem>
#include <optional>

#include "core/model/error.hpp"

// Only GE logs can be followed. These say so of a path that the user has named.
namespace ada {

// Nothing if the file may be a log, as an empty one may.
std::optional<Error> refusal_of_file(const std::filesystem::path& file);

// Nothing if the folder holds no capture or table.
std::optional<Error> refusal_of_folder(const std::filesystem::path& folder);

}  // namespace ada
