#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <utility>

#include "pipeline/sources/source.hpp"

namespace ada {

using FileId = std::pair<std::uint64_t, std::uint64_t>;  // device and inode

// The file that a name stands for at one moment.
struct NamedFile {
  // Nothing if there is no such file now. Opening, unlike stat, makes NFS ask the server.
  static std::optional<NamedFile> open(const std::string& path);

  std::unique_ptr<File> file;
  FileId id;
};

// The bytes of one growing file, under whatever name it comes to have.
class FollowedFile : public Source {
 public:
  enum class News : std::uint8_t {
    none,
    grown,
    rewritten  // what was read is no longer there; call rewind()
  };

  // `path` is for messages, and outlives it.
  FollowedFile(NamedFile file, const std::string& path)
      : path_(path), file_(std::move(file.file)), id_(file.id) {}

  // read() then goes as far as the file has come by now.
  News look();
  void rewind();
  // Makes read() pause there, until the next look().
  void pause_at(std::uint64_t offset) { readable_ = offset; }
  // read() then gives the end instead of a pause, until rewind().
  void end() { is_ending_ = true; }

  // Takes a new descriptor for the same file.
  void reopen(NamedFile file) { file_ = std::move(file.file); }
  void close() { file_.reset(); }

  std::optional<std::size_t> read(std::span<char> buffer) override;
  void wait() override {}

  [[nodiscard]] FileId id() const { return id_; }
  [[nodiscard]] std::uint64_t offset() const { return offset_; }
  [[nodiscard]] bool is_open() const { return file_ != nullptr; }
  // These two are as of the last look().
  [[nodiscard]] std::uint64_t size() const { return size_; }
  [[nodiscard]] bool is_deleted() const { return is_deleted_; }

 private:
  [[nodiscard]] std::size_t read_at(std::uint64_t offset, std::span<char> buffer) const;
  [[nodiscard]] std::string bytes_before(std::uint64_t end) const;
  [[nodiscard]] bool holds_what_was_read() const;
  std::size_t read_on(std::span<char> buffer);

  const std::string& path_;
  std::unique_ptr<File> file_;
  FileId id_;
  std::uint64_t size_ = 0;
  std::int64_t modified_ = 0;  // only compared with itself
  std::uint64_t readable_ = 0;
  std::uint64_t offset_ = 0;
  // Of the first and the latest bytes read. They reveal a file that was emptied and has grown again.
  std::uint64_t head_hash_ = 0;
  std::uint64_t tail_hash_ = 0;
  bool is_rewritten_ = false;
  bool has_text_ = false;
  bool is_deleted_ = false;
  bool is_ending_ = false;
};

}  // namespace ada
