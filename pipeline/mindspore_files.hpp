#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

// Looking for MindSpore's files. What cannot be read counts as absent, as it may be no capture at all.
namespace ada::mindspore {

// The files in `folder` whose names begin so, sorted.
std::vector<std::filesystem::path> files_in(const std::filesystem::path& folder, std::string_view prefix);

// The same without the .done markers, in `folder` or, if there are none, in its subfolder.
std::vector<std::filesystem::path> files_in_or_under(const std::filesystem::path& folder,
                                                     std::string_view subfolder, std::string_view prefix);

// The file's name without .gz or .zst.
std::string unpacked_name(const std::filesystem::path& file);

// What stands between the two in that name, if it has them around something.
std::optional<std::string> name_between(const std::filesystem::path& file, std::string_view prefix,
                                        std::string_view suffix);

// The device or rank that such a part of a name spells.
std::optional<int> number_in(std::string_view text);

// The first few kilobytes, if it is a regular file.
std::string beginning_of(const std::filesystem::path& file);

}  // namespace ada::mindspore
