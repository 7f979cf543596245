#include "pipeline/sources/source.hpp"

#include <fcntl.h>
#include <poll.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>

#include "core/model/error.hpp"

namespace ada {

FileSource::FileSource(const std::filesystem::path& path)
    : file_(path == "-" ? File(::dup(STDIN_FILENO), "standard input") : File::open(path)) {
  struct stat status{};
  if (::fstat(file_.descriptor(), &status) != 0) throw file_error("read", file_.name(), errno);
  if (S_ISREG(status.st_mode)) size_ = status.st_size;
  if (S_ISFIFO(status.st_mode)) ::fcntl(file_.descriptor(), F_SETPIPE_SZ, static_cast<int>(pipe_capacity));
}

std::optional<std::size_t> FileSource::read(std::span<char> buffer) {
  if (!size_ && !is_ready_within(2)) return std::nullopt;
  const std::size_t count = file_.read(buffer);
  bytes_read_ += count;
  return count;
}

void FileSource::wait() { std::ignore = is_ready_within(100); }

std::optional<double> FileSource::share_read() const {
  if (!size_ || *size_ == 0) return std::nullopt;
  return std::min(1.0, static_cast<double>(bytes_read_) / static_cast<double>(*size_));
}

bool FileSource::is_ready_within(int milliseconds) const {
  pollfd request{.fd = file_.descriptor(), .events = POLLIN};
  return ::poll(&request, 1, milliseconds) > 0;
}

}  // namespace ada
