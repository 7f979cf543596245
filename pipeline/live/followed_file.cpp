#include "pipeline/live/followed_file.hpp"

#include <fcntl.h>
#include <fmt/core.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <cstring>

#include "core/model/error.hpp"
#include "core/text/hash.hpp"

namespace ada {
namespace {

constexpr std::uint64_t remembered_bytes = 512;

// ESTALE is how NFS says so.
bool means_gone(int error_number) {
  return error_number == ENOENT || error_number == ENOTDIR || error_number == ESTALE;
}

}  // namespace

std::optional<NamedFile> NamedFile::open(const std::string& path) {
  const int descriptor = ::open(path.c_str(), O_RDONLY | O_CLOEXEC | O_NONBLOCK);
  struct stat status{};
  if (descriptor < 0 || ::fstat(descriptor, &status) != 0) {
    const int failure = errno;
    if (descriptor >= 0) ::close(descriptor);
    if (means_gone(failure)) return std::nullopt;
    throw file_error("read", path, failure);
  }
  NamedFile named{std::make_unique<File>(descriptor, ""), {status.st_dev, status.st_ino}};
  if (!S_ISREG(status.st_mode)) {
    throw Error(fmt::format("cannot follow {}: it is not a regular file", path),
                "To read a pipe, give it as the only input: ada-pa PIPE.");
  }
  return named;
}

FollowedFile::News FollowedFile::look() {
  struct stat status{};
  if (file_ && ::fstat(file_->descriptor(), &status) != 0) close();
  if (!file_) return News::none;

  const auto size = static_cast<std::uint64_t>(status.st_size);
  const std::int64_t modified = (status.st_mtim.tv_sec << 30) ^ status.st_mtim.tv_nsec;
  const bool is_touched = size != size_ || modified != modified_;
  readable_ = size_ = size;
  modified_ = modified;
  is_deleted_ = status.st_nlink == 0;
  is_rewritten_ = is_rewritten_ || (is_touched && !holds_what_was_read());
  if (is_rewritten_) return News::rewritten;
  return size_ > offset_ ? News::grown : News::none;
}

void FollowedFile::rewind() {
  offset_ = 0;
  is_rewritten_ = has_text_ = is_ending_ = false;
}

std::optional<std::size_t> FollowedFile::read(std::span<char> buffer) {
  while (const std::size_t count = read_on(buffer)) {
    // After copytruncate, a job that does not append writes at its old offset, behind a hole of zeros.
    const std::string_view bytes(buffer.data(), count);
    const std::size_t hole = has_text_ ? 0 : bytes.find_first_not_of('\0');
    if (hole == std::string_view::npos) continue;
    has_text_ = true;
    if (hole > 0) std::memmove(buffer.data(), buffer.data() + hole, count - hole);
    return count - hole;
  }
  return is_ending_ ? std::optional<std::size_t>(0) : std::nullopt;
}

std::size_t FollowedFile::read_on(std::span<char> buffer) {
  if (!file_ || is_rewritten_ || offset_ >= readable_) return 0;
  const std::size_t count =
      read_at(offset_, buffer.first(std::min<std::uint64_t>(buffer.size(), readable_ - offset_)));
  // Writing a dump's reports takes a while, so the file may have been rewritten since look().
  std::string tail = bytes_before(offset_);
  is_rewritten_ = offset_ > 0 && hash_of(tail) != tail_hash_;
  if (is_rewritten_) return 0;

  const std::string_view bytes(buffer.data(), count);
  if (offset_ < remembered_bytes)
    head_hash_ = hash_of(tail + std::string(bytes.substr(0, remembered_bytes - offset_)));
  tail += bytes.substr(count - std::min<std::size_t>(count, remembered_bytes));
  tail_hash_ = hash_of(
      std::string_view(tail).substr(tail.size() - std::min<std::size_t>(tail.size(), remembered_bytes)));
  offset_ += count;
  return count;
}

std::size_t FollowedFile::read_at(std::uint64_t offset, std::span<char> buffer) const {
  const ssize_t count = TEMP_FAILURE_RETRY(
      ::pread(file_->descriptor(), buffer.data(), buffer.size(), static_cast<off_t>(offset)));
  if (count < 0 && !means_gone(errno)) throw file_error("read", path_, errno);
  return static_cast<std::size_t>(std::max<ssize_t>(count, 0));
}

std::string FollowedFile::bytes_before(std::uint64_t end) const {
  std::string bytes(std::min(end, remembered_bytes), '\0');
  bytes.resize(read_at(end - bytes.size(), bytes));
  return bytes;
}

bool FollowedFile::holds_what_was_read() const {
  return offset_ == 0 || (hash_of(bytes_before(std::min(offset_, remembered_bytes))) == head_hash_ &&
                          hash_of(bytes_before(offset_)) == tail_hash_);
}

}  // namespace ada
