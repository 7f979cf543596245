#include "core/io/spill_file.hpp"

#include <fcntl.h>

#include <algorithm>
#include <utility>

namespace ada {

void SpillFile::discard(std::vector<Range> ranges) {
  discarding_.start([this, ranges = std::move(ranges)] {
    for (const auto [offset, bytes] : ranges) {
      ::fallocate(file_.descriptor(), FALLOC_FL_PUNCH_HOLE | FALLOC_FL_KEEP_SIZE, static_cast<off_t>(offset),
                  static_cast<off_t>(bytes));
    }
  });
}

void PageFile::write(std::uint64_t offset, std::span<const std::byte> page) {
  writing_.finish();
  unwritten_.assign(page.begin(), page.end());
  size_ = std::max(size_, offset + page.size());
  writing_.start([this, offset] { file_.write_at(offset, unwritten_); });
}

void PageFile::read(std::uint64_t offset, std::span<std::byte> page) const {
  writing_.finish();
  file_.read_at(offset, page);
}

}  // namespace ada
