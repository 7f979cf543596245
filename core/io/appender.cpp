#include "core/io/appender.hpp"

#include <fcntl.h>
#include <unistd.h>

#include <atomic>
#include <tuple>

namespace ada {
namespace {

std::atomic<off_t> appended_by_process = 0;

}  // namespace

void Appender::write(std::string_view bytes) {
  const off_t end = size_ + std::ssize(bytes);
  if (end > std::max(reserved_, sizes_.reservation)) reserve(end + sizes_.reservation);
  file_.write(bytes);
  size_ = end;
  appended_by_process += std::ssize(bytes);
  if (appended_by_process > sizes_.cached) release_behind();
}

void Appender::finish() const {
  if (reserved_ > 0) std::ignore = ::ftruncate(file_.descriptor(), size_);
}

// The file system then need not account for each block by itself.
void Appender::reserve(off_t end) {
  ::fallocate(file_.descriptor(), FALLOC_FL_KEEP_SIZE, size_, end - size_);
  reserved_ = end;
}

// Moves written pages from memory to the disk, so that the next ones take their place instead of pushing
// out a job's data. It has a thread of its own, which falls behind if the disk is slow.
void Appender::release_behind() {
  if (size_ - released_ < sizes_.release) return;
  if (releasing_.valid() && releasing_.wait_for(std::chrono::seconds(0)) != std::future_status::ready) return;
  releasing_ = std::async([descriptor = file_.descriptor(), from = released_, length = sizes_.release] {
    // The first starts writing this stretch; the second drops those before it that have arrived.
    ::sync_file_range(descriptor, from, length, SYNC_FILE_RANGE_WRITE);
    if (from > 0) ::posix_fadvise(descriptor, 0, from, POSIX_FADV_DONTNEED);
  });
  released_ += sizes_.release;
}

}  // namespace ada
