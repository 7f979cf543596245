#include "pipeline/sources/stream_source.hpp"

#include <array>
#include <utility>

namespace ada {

StreamSource::StreamSource(Source& source, std::function<bool()> should_stop)
    : source_(source), should_stop_(std::move(should_stop)) {}

std::optional<std::size_t> StreamSource::read(std::span<char> buffer) {
  if (ahead_.empty()) return fetch(buffer);
  const std::size_t count = ahead_.copy(buffer.data(), buffer.size());
  ahead_.erase(0, count);
  return count;
}

void StreamSource::wait() {
  if (ahead_.empty()) look_further();
}

bool StreamSource::look_further() {
  std::array<char, 4096> buffer{};
  std::optional<std::size_t> count;
  while (!(count = fetch(buffer))) source_.wait();
  ahead_.append(buffer.data(), *count);
  return *count > 0;
}

std::optional<std::size_t> StreamSource::fetch(std::span<char> buffer) {
  if (has_ended_) return 0;
  std::optional<std::size_t> count;
  if (should_stop_ && should_stop_()) {
    // No more than a pipe holds can have been written before the stop.
    count = read_after_stop_ < pipe_capacity ? source_.read(buffer).value_or(0) : 0;
    read_after_stop_ += *count;
  } else {
    count = source_.read(buffer);
  }
  has_ended_ = count == 0;
  return count;
}

}  // namespace ada
