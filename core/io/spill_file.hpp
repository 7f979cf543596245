#pragma once

#include <algorithm>
#include <cstdint>
#include <filesystem>
#include <span>
#include <utility>

#include "core/io/file.hpp"

namespace ada {

// The unnamed file that takes records for which memory has no room. Offsets count bytes.
class SpillFile {
 public:
  explicit SpillFile(const std::filesystem::path& folder) : file_(File::temporary(folder)) {}

  // Returns where the records begin.
  template <class Record>
  std::uint64_t append(std::span<const Record> records) {
    const std::uint64_t offset = size_;
    write(offset, records);
    return offset;
  }

  template <class Record>
  void write(std::uint64_t offset, std::span<const Record> records) {
    write_reserved(offset, records);
    size_ = std::max(size_, offset + records.size_bytes());
  }

  // Sets a stretch at the end aside, and returns where it begins. Any thread may then write to that stretch.
  std::uint64_t reserve(std::uint64_t bytes) { return std::exchange(size_, size_ + bytes); }

  template <class Record>
  void write_reserved(std::uint64_t offset, std::span<const Record> records) const {
    file_.write_at(offset, std::as_bytes(records));
  }

  template <class Record>
  void read(std::uint64_t offset, std::span<Record> records) const {
    file_.read_at(offset, std::as_writable_bytes(records));
  }

  // Gives the disk space back, where the file system can.
  void discard(std::uint64_t offset, std::uint64_t bytes) const;

  [[nodiscard]] std::uint64_t size() const { return size_; }

 private:
  File file_;
  std::uint64_t size_ = 0;
};

}  // namespace ada
