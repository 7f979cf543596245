#pragma once

#include <cstdint>
#include <filesystem>
#include <span>
#include <string>
#include <string_view>

namespace ada {

// An open file. Every failure throws an Error that names it.
class File {
 public:
  // Takes over `descriptor`.
  File(int descriptor, std::filesystem::path name) : descriptor_(descriptor), name_(std::move(name)) {}
  File(File&& other) noexcept;
  File& operator=(File&& other) noexcept;
  File(const File&) = delete;
  File& operator=(const File&) = delete;
  ~File();

  static File open(const std::filesystem::path& path);
  // Creates it if need be, and follows no link.
  static File open_to_append(const std::filesystem::path& path);
  // Has no name, so nothing is left behind however the process ends.
  static File temporary(const std::filesystem::path& folder);

  // Returns what one read gives: 0 only at the end.
  [[nodiscard]] std::size_t read(std::span<char> buffer) const;
  void write(std::string_view bytes) const;
  void read_at(std::uint64_t offset, std::span<std::byte> buffer) const;
  void write_at(std::uint64_t offset, std::span<const std::byte> bytes) const;
  // Waits until all that was written is on the disk.
  void sync() const;

  [[nodiscard]] int descriptor() const { return descriptor_; }
  [[nodiscard]] const std::filesystem::path& name() const { return name_; }

 private:
  int descriptor_;
  std::filesystem::path name_;
};

// For small files such as settings. Refuses one of more than `most` bytes.
std::string read_whole_file(const std::filesystem::path& path, std::size_t most);

// With its parents; no error if it exists.
void make_folder(const std::filesystem::path& folder);

// Waits until the folder's list of names is on the disk.
void sync_folder(const std::filesystem::path& folder);

// Waits until all that was written to the folder's file system is on the disk. For many files, that is much
// faster than syncing each.
void sync_file_system(const std::filesystem::path& folder);

}  // namespace ada
