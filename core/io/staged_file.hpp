#pragma once

#include <cstdint>
#include <filesystem>
#include <memory>
#include <string_view>

#include "core/io/appender.hpp"

namespace ada {

class StreamHash;

// A file that appears whole or not at all: it grows under a hidden name until commit() renames it.
// The draft that a killed run left is taken over, and one that a live run holds is left alone.
class StagedFile {
 public:
  explicit StagedFile(const std::filesystem::path& path);
  StagedFile(const StagedFile&) = delete;
  StagedFile& operator=(const StagedFile&) = delete;
  ~StagedFile();

  void write(std::string_view bytes);
  // For a library that writes by path, in place of write(). The file exists, and is empty at first.
  [[nodiscard]] const std::filesystem::path& draft() const { return draft_; }
  // Of its content so far, as hash_of_file() gives it.
  [[nodiscard]] std::uint64_t hash() const;
  void commit();
  // Also waits until the content and the name are on the disk, so that a power cut leaves the old file or
  // the new one.
  void commit_durably();

  // For a process about to exit at once. Every later use of a StagedFile blocks.
  static void abandon_all();

 private:
  std::filesystem::path draft_;  // empty once committed
  File file_;
  Appender appender_{file_, {}};
  std::unique_ptr<StreamHash> hasher_;  // null until the first write()
};

void write_whole_file(const std::filesystem::path& path, std::string_view content);

std::uint64_t hash_of_file(const std::filesystem::path& path);

}  // namespace ada
