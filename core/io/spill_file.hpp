#pragma once

#include <atomic>
#include <cstdint>
#include <filesystem>
#include <span>
#include <vector>

#include "core/io/background_job.hpp"
#include "core/io/file.hpp"

namespace ada {

// The unnamed file that takes records for which memory has no room. Several threads may use it, each for
// ranges of its own.
class SpillFile {
 public:
  struct Range {
    std::uint64_t offset;
    std::uint64_t bytes;
  };

  explicit SpillFile(const std::filesystem::path& folder) : file_(File::temporary(folder)) {}

  // Sets a range at the end aside, and returns where it begins.
  std::uint64_t reserve(std::uint64_t bytes) { return size_.fetch_add(bytes); }

  void write(std::uint64_t offset, std::span<const std::byte> bytes) const { file_.write_at(offset, bytes); }
  void read(std::uint64_t offset, std::span<std::byte> bytes) const { file_.read_at(offset, bytes); }

  // Gives the disk space back soon, where the file system can.
  void discard(std::vector<Range> ranges);

 private:
  File file_;
  std::atomic<std::uint64_t> size_ = 0;
  BackgroundJob discarding_{"sort and spill"};
};

// The pages of a SpillArray that are not in memory. Another thread may write one while the next is filled.
class PageFile {
 public:
  explicit PageFile(const std::filesystem::path& folder) : file_(File::temporary(folder)) {}

  void write(std::uint64_t offset, std::span<const std::byte> page);
  void read(std::uint64_t offset, std::span<std::byte> page) const;

  [[nodiscard]] std::uint64_t size() const { return size_; }

 private:
  File file_;
  std::uint64_t size_ = 0;
  std::vector<std::byte> unwritten_;
  BackgroundJob writing_{"sort and spill"};
};

}  // namespace ada
