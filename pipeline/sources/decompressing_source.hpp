#pragma once

#include <filesystem>
#include <memory>
#include <string>

#include "core/text/text_buffer.hpp"
#include "pipeline/sources/source.hpp"

namespace ada {

// Decompresses zstd and gzip, which it knows by their first bytes, and passes anything else through.
// Zeros between and after frames are padding, as from tar or a tape.
// A cut or corrupt stream throws a ContentError once the bytes before the fault have been handed out.
class DecompressingSource : public Source {
 public:
  class Decoder;

  // A zstd stream may keep as much of its past text as `memory` allows, and 128 MiB in any case.
  // The default suits a look at the first bytes, which touches little of that window.
  explicit DecompressingSource(Source& compressed, std::size_t memory = std::size_t{2} << 30);
  DecompressingSource(const DecompressingSource&) = delete;
  DecompressingSource& operator=(const DecompressingSource&) = delete;
  ~DecompressingSource() override;

  std::optional<std::size_t> read(std::span<char> buffer) override;
  void wait() override { compressed_.wait(); }

  [[nodiscard]] bool is_compressed() const { return decoder_ != nullptr; }
  // Whether it holds nothing back, so that a new one could read on from here.
  [[nodiscard]] bool is_between_frames() const;

 private:
  bool recognise();
  std::optional<std::size_t> fetch(std::size_t most);
  std::optional<std::size_t> decompress(std::span<char> buffer);

  Source& compressed_;
  std::size_t memory_;
  TextBuffer fetched_;
  std::string_view unread_;  // of `fetched_`
  bool is_recognised_ = false;
  std::unique_ptr<Decoder> decoder_;  // null for plain text
};

// Gives `size` bytes, or all that are left. If the source fails, `text` has the bytes before the fault.
void read_piece(Source& source, std::string& text, std::size_t size);

// Whether this is FILE.gz or FILE.zst, and FILE is beside it with the same content. Only the first 64 MiB
// are compared.
bool is_compressed_copy(const std::filesystem::path& file);

}  // namespace ada
