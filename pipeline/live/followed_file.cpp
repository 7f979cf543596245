#include "pipeline/live/followed_file.hpp"

#include <fcntl.h>
#include <fmt/core.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <utility>

#include "core/model/error.hpp"

namespace ada {
namespace {

constexpr std::size_t remembered_bytes = 512;

// ESTALE is how NFS says so.
bool means_gone(int error_number) {
  return error_number == ENOENT || error_number == ENOTDIR || error_number == ESTALE;
}

// Opening, unlike stat, makes NFS ask the server rather than its cache.
std::optional<File> open_if_there(const std::filesystem::path& path, struct stat& status) {
  const int descriptor = ::open(path.c_str(), O_RDONLY | O_CLOEXEC | O_NONBLOCK);
  if (descriptor < 0 || ::fstat(descriptor, &status) != 0) {
    const int failure = errno;
    if (descriptor >= 0) ::close(descriptor);
    if (means_gone(failure)) return std::nullopt;
    throw file_error("read", path, failure);
  }
  File file(descriptor, path);
  if (!S_ISREG(status.st_mode)) {
    throw Error(fmt::format("cannot follow {}: it is no regular file", path.string()),
                "Read a pipe by itself: ada-pa PIPE.");
  }
  return file;
}

}  // namespace

FollowedFile::FollowedFile(File file, const struct stat& status)
    : path_(file.name()), file_(std::move(file)), status_(status) {}

std::unique_ptr<FollowedFile> FollowedFile::open(const std::filesystem::path& path) {
  struct stat status{};
  std::optional<File> file = open_if_there(path, status);
  return std::unique_ptr<FollowedFile>(file ? new FollowedFile(std::move(*file), status) : nullptr);
}

FollowedFile::News FollowedFile::look() {
  const struct stat before = status_;
  struct stat named{};
  std::optional<File> file = open_if_there(path_, named);
  const bool is_same = file && named.st_ino == status_.st_ino && named.st_dev == status_.st_dev;
  const bool is_replaced = file && !is_same;
  if (is_same) {
    file_ = std::move(file);
    status_ = named;
  } else if (file_ && ::fstat(file_->descriptor(), &status_) != 0) {  // its writer may go on under any name
    file_.reset();
  }
  if (!file_) return is_replaced ? News::replaced : News::none;

  const bool is_touched = status_.st_size != before.st_size ||
                          status_.st_mtim.tv_sec != before.st_mtim.tv_sec ||
                          status_.st_mtim.tv_nsec != before.st_mtim.tv_nsec;
  if (is_touched && !(still_holds(0, head_) && still_holds(offset_ - tail_.size(), tail_))) {
    file_.reset();
    return News::replaced;
  }
  if (is_replaced) return News::replaced;
  return std::cmp_greater(status_.st_size, offset_) ? News::grown : News::none;
}

std::optional<std::size_t> FollowedFile::read(std::span<char> buffer) {
  ssize_t count = 0;
  if (file_ && std::cmp_greater(status_.st_size, offset_)) {
    const std::size_t wanted = std::min(buffer.size(), static_cast<std::size_t>(status_.st_size) - offset_);
    count =
        TEMP_FAILURE_RETRY(::pread(file_->descriptor(), buffer.data(), wanted, static_cast<off_t>(offset_)));
    if (count < 0 && !means_gone(errno)) throw file_error("read", path_, errno);
  }
  if (count <= 0) return is_ending_ ? std::optional<std::size_t>(0) : std::nullopt;

  const std::string_view bytes(buffer.data(), static_cast<std::size_t>(count));
  offset_ += bytes.size();
  head_ += bytes.substr(0, remembered_bytes - head_.size());
  tail_ += bytes.substr(bytes.size() - std::min(bytes.size(), remembered_bytes));
  tail_.erase(0, tail_.size() - std::min(tail_.size(), remembered_bytes));
  return bytes.size();
}

bool FollowedFile::still_holds(std::uint64_t offset, const std::string& bytes) const {
  std::string now(bytes.size(), '\0');
  const ssize_t count = ::pread(file_->descriptor(), now.data(), now.size(), static_cast<off_t>(offset));
  return std::cmp_equal(count, now.size()) && now == bytes;
}

}  // namespace ada
