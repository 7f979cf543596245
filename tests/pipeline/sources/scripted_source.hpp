#pragma once

#include <deque>
#include <initializer_list>
#include <string>

#include "pipeline/sources/source.hpp"

namespace ada::test {

// Gives these parts, one or less for each read. An empty part is a pause.
class ScriptedSource : public Source {
 public:
  ScriptedSource(std::initializer_list<std::string> script) : parts(script) {}

  std::optional<std::size_t> read(std::span<char> buffer) override {
    if (parts.empty()) return 0;
    const std::size_t count = parts.front().copy(buffer.data(), buffer.size());
    if (parts.front().erase(0, count).empty()) parts.pop_front();
    return count == 0 ? std::nullopt : std::optional(count);
  }
  void wait() override {}

  std::deque<std::string> parts;
};

// All up to the next pause or the end.
inline std::string available(Source& source) {
  std::string text;
  std::string buffer(100, ' ');
  while (const std::size_t count = source.read(buffer).value_or(0)) text.append(buffer, 0, count);
  return text;
}

}  // namespace ada::test
