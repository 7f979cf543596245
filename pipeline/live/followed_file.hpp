#pragma once

#include <sys/stat.h>

#include <string>

#include "pipeline/sources/source.hpp"

namespace ada {

// One file that a followed name stands for, from its start until it is replaced or rewritten.
class FollowedFile : public Source {
 public:
  enum class News : std::uint8_t {
    none,
    grown,
    replaced  // what is left of it can still be read
  };

  // Nothing if there is no such file now.
  static std::unique_ptr<FollowedFile> open(const std::filesystem::path& path);

  // Looks at the name again. read() then goes as far as the file has come by now.
  News look();
  // For when descriptors are scarce: until the next look(). What is written before a rename may then be
  // missed.
  void close() { file_.reset(); }
  // read() then gives the end instead of a pause.
  void end() { is_ending_ = true; }

  std::optional<std::size_t> read(std::span<char> buffer) override;
  void wait() override {}

  [[nodiscard]] std::uint64_t inode() const { return status_.st_ino; }

 private:
  FollowedFile(File file, const struct stat& status);

  [[nodiscard]] bool still_holds(std::uint64_t offset, const std::string& bytes) const;

  std::filesystem::path path_;
  std::optional<File> file_;
  struct stat status_;
  std::uint64_t offset_ = 0;
  // The first and the latest bytes read. They tell a file that was cut and has grown again between two looks.
  std::string head_;
  std::string tail_;
  bool is_ending_ = false;
};

}  // namespace ada
