#pragma once

#include <memory>
#include <string>

#include "core/text_buffer.hpp"
#include "pipeline/source.hpp"

namespace ada {

// Unpacks zstd and gzip, which it knows by their first bytes, and passes anything else through.
// A cut or corrupt stream throws a ContentError once the bytes before the fault have been handed out.
class UnpackingSource : public Source {
 public:
  class Decoder;

  explicit UnpackingSource(Source& packed);
  UnpackingSource(const UnpackingSource&) = delete;
  UnpackingSource& operator=(const UnpackingSource&) = delete;
  ~UnpackingSource() override;

  std::optional<std::size_t> read(std::span<char> buffer) override;
  void wait() override { packed_.wait(); }

 private:
  bool recognise();
  std::optional<std::size_t> fetch(std::size_t most);
  std::optional<std::size_t> unpack(std::span<char> buffer);

  Source& packed_;
  TextBuffer fetched_;
  std::string_view unread_;  // of `fetched_`
  bool is_recognised_ = false;
  std::unique_ptr<Decoder> decoder_;  // null for plain text
};

}  // namespace ada
