#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

// Looking for MindSpore's files. What cannot be read counts as absent, as it may be no capture at all.
namespace ada::mindspore {

// The files whose names begin so, without .done markers, in `folder` or else in its data/. Sorted.
std::vector<std::filesystem::path> job_files(const std::filesystem::path& folder, std::string_view prefix);

// The files at or below `root` whose names begin in one of these ways. Sorted. The search leaves out hidden
// folders, our own, and torch_npu's captures.
std::vector<std::filesystem::path> files_below(const std::filesystem::path& root,
                                               std::initializer_list<std::string_view> prefixes);

// Whether MindSpore made this folder, so that it holds no logs.
bool is_own_folder(const std::filesystem::path& folder);

// What stands between the two in the file's decompressed name, if it has them around something. Letter case
// does not count.
std::optional<std::string> name_between(const std::filesystem::path& file, std::string_view prefix,
                                        std::string_view suffix);

// The device or rank that such a part of a name spells.
std::optional<int> number_in(std::string_view text);

}  // namespace ada::mindspore
