#pragma once

#include <cstdint>
#include <filesystem>
#include <map>
#include <memory>
#include <optional>
#include <string>

#include "core/io/file.hpp"

struct sqlite3;
struct sqlite3_vfs;

namespace ada::capture {

// An SQLite database that all its connections share. SQLite gets at it through a file system of ours, which
// has only open files and no folder. So it takes no lock, writes nothing beside a capture, and leaves nothing
// behind.
class DatabaseFile {
 public:
  using Connection = std::unique_ptr<sqlite3, int (*)(sqlite3*)>;

  // Any further file that SQLite wants is an unnamed one in `temp_dir`.
  DatabaseFile(File database, std::filesystem::path temp_dir);
  DatabaseFile(const DatabaseFile&) = delete;
  DatabaseFile& operator=(const DatabaseFile&) = delete;
  ~DatabaseFile();

  // Rolls back a hot journal, and moves the rows of a write-ahead log in. All three must be writable copies.
  void recover(std::optional<File> journal, std::optional<File> log);

  // Read-only.
  [[nodiscard]] Connection connect() const;

  // Whether it is shorter than its header says, or its log ended within a page or could not be applied.
  [[nodiscard]] bool is_cut() const;

  // Throws an Error if this result of SQLite's says that a temporary file failed.
  void check_temporary_files(int status) const;

 private:
  struct Callbacks;

  [[nodiscard]] Connection open(const char* uri, int mode) const;

  std::map<std::string, std::shared_ptr<const File>, std::less<>> files_;  // by the names that SQLite knows
  std::filesystem::path temp_dir_;
  std::string system_name_;
  std::unique_ptr<sqlite3_vfs> system_;
  bool has_bad_journal_ = false;
};

}  // namespace ada::capture
