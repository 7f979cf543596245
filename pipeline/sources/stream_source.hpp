#pragma once

#include <functional>
#include <string>
#include <string_view>

#include "pipeline/sources/source.hpp"

namespace ada {

// Adds what a pipe needs to a source: a look at the next bytes, and an early end.
class StreamSource : public Source {
 public:
  // Once `should_stop` returns true, the stream ends with what has been written so far. It may be empty.
  StreamSource(Source& source, std::function<bool()> should_stop);

  std::optional<std::size_t> read(std::span<char> buffer) override;
  // Returns only when there are bytes or the stream has ended, as each start of a graph wakes its threads.
  void wait() override;

  // Waits for more bytes, and adds them to ahead(). Returns false at the end.
  bool look_further();
  // The bytes that read() will give first.
  [[nodiscard]] std::string_view ahead() const { return ahead_; }

 private:
  std::optional<std::size_t> fetch(std::span<char> buffer);

  Source& source_;
  std::function<bool()> should_stop_;
  std::string ahead_;
  bool has_ended_ = false;
  std::size_t read_after_stop_ = 0;
};

}  // namespace ada
