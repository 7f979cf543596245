#include "core/text/text_buffer.hpp"

#include <algorithm>

namespace ada {

void TextBuffer::grow(std::size_t needed) {
  capacity_ = std::max(needed, capacity_ * 2);
  auto larger = std::make_unique_for_overwrite<char[]>(capacity_);  // NOLINT(*-avoid-c-arrays)
  std::copy_n(bytes_.get(), size_, larger.get());
  bytes_ = std::move(larger);
}

}  // namespace ada
