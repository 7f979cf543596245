#pragma once

#include <memory>
#include <string>

#include "core/text/text_buffer.hpp"
#include "pipeline/sources/source.hpp"

namespace ada {

// Decompresses zstd and gzip, which it knows by their first bytes, and passes anything else through.
// A cut or corrupt stream throws a ContentError once the bytes before the fault have been handed out.
class DecompressingSource : public Source {
 public:
  class Decoder;

  explicit DecompressingSource(Source& compressed);
  DecompressingSource(const DecompressingSource&) = delete;
  DecompressingSource& operator=(const DecompressingSource&) = delete;
  ~DecompressingSource() override;

  std::optional<std::size_t> read(std::span<char> buffer) override;
  void wait() override { compressed_.wait(); }

 private:
  bool recognise();
  std::optional<std::size_t> fetch(std::size_t most);
  std::optional<std::size_t> decompress(std::span<char> buffer);

  Source& compressed_;
  TextBuffer fetched_;
  std::string_view unread_;  // of `fetched_`
  bool is_recognised_ = false;
  std::unique_ptr<Decoder> decoder_;  // null for plain text
};

}  // namespace ada
