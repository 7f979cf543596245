#pragma once

#include <atomic>
#include <cstdint>
#include <filesystem>
#include <memory>
#include <optional>
#include <span>

#include "core/io/file.hpp"

namespace ada {

// Pipes are widened to this, so that the writer can go on while a block is parsed.
inline constexpr std::size_t pipe_capacity = 1 << 20;

// A stream of bytes. It never blocks for long, as a blocked read would hold back the blocks before it.
class Source {
 public:
  virtual ~Source() = default;

  // 0 at the end; nothing if no byte is there yet.
  virtual std::optional<std::size_t> read(std::span<char> buffer) = 0;
  // Returns when more may be there, and after a tenth of a second at the latest.
  virtual void wait() = 0;
};

// A file or a pipe as it is.
class FileSource : public Source {
 public:
  // "-" is standard input.
  explicit FileSource(const std::filesystem::path& path);

  std::optional<std::size_t> read(std::span<char> buffer) override;
  void wait() override;

  // Whether it is no regular file, and so can be read only once.
  [[nodiscard]] bool is_stream() const { return !size_; }
  // The share that has been read, if the size is known.
  [[nodiscard]] std::optional<double> share_read() const;
  [[nodiscard]] std::uint64_t bytes_read() const { return bytes_read_; }

 private:
  [[nodiscard]] bool is_ready_within(int milliseconds) const;

  File file_;
  std::optional<std::uint64_t> size_;          // of a regular file
  std::atomic<std::uint64_t> bytes_read_ = 0;  // progress is reported beside reading
};

}  // namespace ada
