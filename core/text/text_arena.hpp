#pragma once

#include <span>
#include <string_view>
#include <vector>

#include "core/text/text_buffer.hpp"

namespace ada {

// Keeps many small texts side by side. They never move, even when the arena does.
class TextArena {
 public:
  PaddedText add(std::string_view text);
  char* allocate(std::size_t size);

  [[nodiscard]] std::size_t size() const { return size_; }

 private:
  std::vector<std::vector<char>> pages_;
  std::span<char> free_;
  std::size_t size_ = 0;
};

}  // namespace ada
