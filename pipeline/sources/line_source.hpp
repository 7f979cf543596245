#pragma once

#include <functional>
#include <string>

#include "pipeline/sources/source.hpp"

namespace ada {

// The lines that a function makes, never two in one read.
class LineSource : public Source {
 public:
  explicit LineSource(std::function<std::optional<std::string>()> next_line)
      : next_line_(std::move(next_line)) {}

  std::optional<std::size_t> read(std::span<char> buffer) override {
    if (unread_.empty()) unread_ = next_line_().value_or("");
    const std::size_t count = unread_.copy(buffer.data(), buffer.size());
    unread_.erase(0, count);
    return count;
  }

  void wait() override {}

 private:
  std::function<std::optional<std::string>()> next_line_;
  std::string unread_;
};

}  // namespace ada
