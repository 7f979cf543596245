#include "core/io/spill_file.hpp"

#include <fcntl.h>

namespace ada {

void SpillFile::discard(std::uint64_t offset, std::uint64_t bytes) const {
  ::fallocate(file_.descriptor(), FALLOC_FL_PUNCH_HOLE | FALLOC_FL_KEEP_SIZE, static_cast<off_t>(offset),
              static_cast<off_t>(bytes));
}

}  // namespace ada
