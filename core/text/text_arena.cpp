#include "core/text/text_arena.hpp"

#include <algorithm>

namespace ada {

PaddedText TextArena::add(std::string_view text) {
  char* copy = allocate(text.size());
  return {copy, text.copy(copy, text.size())};
}

char* TextArena::allocate(std::size_t size) {
  if (pages_.empty() || free_.size() < size) {
    const std::size_t page = std::max(size, std::clamp<std::size_t>(size_, 512, 64 << 10));
    free_ = std::span(pages_.emplace_back(page + text_slack)).first(page);
  }
  char* start = free_.data();
  free_ = free_.subspan(size);
  size_ += size;
  return start;
}

}  // namespace ada
