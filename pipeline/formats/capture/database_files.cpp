#include "pipeline/formats/capture/database_files.hpp"

#include <fmt/core.h>

#include <array>
#include <string>
#include <utility>

#include "core/model/error.hpp"
#include "grammars/capture/kernel_names.hpp"
#include "pipeline/discovery/paths.hpp"
#include "pipeline/sources/compressed_names.hpp"
#include "pipeline/sources/decompressing_source.hpp"
#include "stages/capture/database/connection.hpp"
#include "stages/capture/span_meanings.hpp"

namespace ada::capture {
namespace {

namespace fs = std::filesystem;

// SQLite puts it beside the file itself, and not beside a link to that.
std::optional<fs::path> journal_of(const fs::path& database, std::string_view kind) {
  std::error_code means_no;
  for (const fs::path& file : {fs::canonical(database, means_no), database}) {
    for (const char* ending : readable_endings) {
      fs::path journal =
          file.parent_path() / fmt::format("{}{}{}", uncompressed_name(file).native(), kind, ending);
      if (!file.empty() && !beginning_of(journal).empty()) return journal;
    }
  }
  return std::nullopt;
}

bool needs_copy(const fs::path& database) {
  if (!journals_of(database).empty()) return true;
  if (!beginning_of(database).starts_with(sqlite_magic)) return false;
  std::array<char, sqlite_magic.size()> stored{};
  return std::string_view(stored.data(), File::open(database).read(stored)) != sqlite_magic;
}

File decompressed_copy(const fs::path& path, const fs::path& temp_dir) {
  FileSource stored(path);
  DecompressingSource source(stored);
  File copy = File::temporary(temp_dir);
  std::string buffer(256 << 10, '\0');
  try {
    while (const std::size_t count = source.read(buffer).value_or(0)) copy.write({buffer.data(), count});
  } catch (const ContentError& error) {
    throw Error(fmt::format("{}: {}", path.string(), error.what()), "Copy the file again.");
  }
  return copy;
}

// For a look at a database while inputs are still being found.
Database open_for_discovery(const fs::path& path) {
  std::error_code failure;
  const fs::path temp_dir = fs::temp_directory_path(failure);
  return Database(open_database(path, failure ? "/tmp" : temp_dir));
}

}  // namespace

std::shared_ptr<const DatabaseFile> open_database(const fs::path& path, const fs::path& temp_dir) {
  if (!needs_copy(path)) return std::make_shared<const DatabaseFile>(File::open(path), temp_dir);
  const auto copy_of = [&](std::string_view kind) -> std::optional<File> {
    const std::optional<fs::path> journal = journal_of(path, kind);
    return journal ? std::optional(decompressed_copy(*journal, temp_dir)) : std::nullopt;
  };
  auto database = std::make_shared<DatabaseFile>(decompressed_copy(path, temp_dir), temp_dir);
  if (!journals_of(path).empty()) database->recover(copy_of("-journal"), copy_of("-wal"));
  return database;
}

bool is_database_name(const fs::path& file) { return uncompressed_name(file).extension() == ".db"; }

std::vector<fs::path> journals_of(const fs::path& database) {
  std::vector<fs::path> journals;
  for (const char* kind : {"-journal", "-wal"}) {
    if (const std::optional<fs::path> journal = journal_of(database, kind)) journals.push_back(*journal);
  }
  return journals;
}

std::optional<int> rank_in_database(const fs::path& path) {
  try {
    const std::string name = uncompressed_name(path);
    for (const char* prefix : {"ascend_pytorch_profiler_", "ascend_mindspore_profiler_"}) {
      if (const std::optional<int> rank = number_between(prefix, name, ".db"); rank && needs_copy(path))
        return rank;
    }
    const std::int64_t rank =
        open_for_discovery(path).number("select rankId from RANK_DEVICE_MAP").value_or(-1);
    return is_given(rank) ? std::optional(static_cast<int>(rank)) : std::nullopt;
  } catch (const Error&) {
    return std::nullopt;
  }
}

bool has_cann_calls(const fs::path& database) {
  try {
    if (needs_copy(database)) return true;
    Database opened = open_for_discovery(database);
    return !opened.is_cut() && opened.number("select 1 from CANN_API");
  } catch (const Error&) {
    return false;
  }
}

}  // namespace ada::capture
