#pragma once

#include <filesystem>
#include <memory>
#include <optional>
#include <vector>

#include "stages/capture/database/file.hpp"

namespace ada::capture {

// A database that is compressed or has a journal is copied into `temp_dir`, and any other is read where it
// lies. Throws an Error if it cannot be opened.
std::shared_ptr<const DatabaseFile> open_database(const std::filesystem::path& path,
                                                  const std::filesystem::path& temp_dir);

bool is_database_name(const std::filesystem::path& file);

// Its -journal and -wal files, as far as they are there and not empty.
std::vector<std::filesystem::path> journals_of(const std::filesystem::path& database);

// Nothing for a file that does not say, or cannot be read.
std::optional<int> rank_in_database(const std::filesystem::path& path);

// Whether a torch_npu database is whole and has CANN's calls. One that would have to be copied is taken to.
bool has_cann_calls(const std::filesystem::path& database);

}  // namespace ada::capture
