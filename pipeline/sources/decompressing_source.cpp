#include "pipeline/sources/decompressing_source.hpp"

#define ZLIB_CONST
#include <fmt/core.h>
#include <zlib.h>
#include <zstd.h>

#include <new>

#include "core/model/error.hpp"

namespace ada {

class DecompressingSource::Decoder {
 public:
  explicit Decoder(std::string_view tool) : tool_(tool) {}
  Decoder(const Decoder&) = delete;
  Decoder& operator=(const Decoder&) = delete;
  virtual ~Decoder() = default;

  // Consumes from the front of `input`, and returns the number of bytes that it made.
  virtual std::size_t decode(std::string_view& input, std::span<char> output) = 0;

  void check_end() const {
    if (is_in_frame_) fail("is cut short");
  }

 protected:
  void set_in_frame(bool is_in_frame) { is_in_frame_ = is_in_frame; }

  [[noreturn]] void fail(std::string_view fault) const {
    throw ContentError(
        fmt::format("the {} stream {}", tool_, fault),
        fmt::format("Copy the file again. To report what can be saved: {} -dc FILE | ada-pa -", tool_));
  }

 private:
  std::string_view tool_;
  bool is_in_frame_ = false;
};

namespace {

class ZstdDecoder : public DecompressingSource::Decoder {
 public:
  ZstdDecoder() : Decoder("zstd") {
    if (!context_) throw std::bad_alloc();
  }

  std::size_t decode(std::string_view& input, std::span<char> output) override {
    ZSTD_inBuffer in{input.data(), input.size(), 0};
    ZSTD_outBuffer out{output.data(), output.size(), 0};
    const std::size_t expected = ZSTD_decompressStream(context_.get(), &out, &in);
    if (ZSTD_isError(expected) != 0) fail(fmt::format("is corrupt ({})", ZSTD_getErrorName(expected)));
    if (in.pos > 0 || out.pos > 0) set_in_frame(expected != 0);
    input.remove_prefix(in.pos);
    return out.pos;
  }

 private:
  std::unique_ptr<ZSTD_DCtx, decltype(&ZSTD_freeDCtx)> context_{ZSTD_createDCtx(), ZSTD_freeDCtx};
};

class GzipDecoder : public DecompressingSource::Decoder {
 public:
  GzipDecoder() : Decoder("gzip") {
    if (inflateInit2(&stream_, MAX_WBITS + 16) != Z_OK) throw std::bad_alloc();
  }
  ~GzipDecoder() override { inflateEnd(&stream_); }

  std::size_t decode(std::string_view& input, std::span<char> output) override {
    stream_.next_in = reinterpret_cast<const Bytef*>(input.data());
    stream_.avail_in = static_cast<uInt>(input.size());
    stream_.next_out = reinterpret_cast<Bytef*>(output.data());
    stream_.avail_out = static_cast<uInt>(output.size());
    const int status = inflate(&stream_, Z_NO_FLUSH);
    if (status == Z_BUF_ERROR) return 0;
    if (status != Z_OK && status != Z_STREAM_END) {
      fail(fmt::format("is corrupt ({})", stream_.msg == nullptr ? zError(status) : stream_.msg));
    }
    set_in_frame(status == Z_OK);
    input.remove_prefix(input.size() - stream_.avail_in);
    const std::size_t made = output.size() - stream_.avail_out;
    if (status == Z_STREAM_END) inflateReset(&stream_);  // another member may follow
    return made;
  }

 private:
  z_stream stream_{};
};

constexpr std::size_t magic_length = 4;

std::unique_ptr<DecompressingSource::Decoder> decoder_for(std::string_view magic) {
  const bool is_skippable_frame =
      magic.size() == magic_length && (magic[0] & 0xF0) == 0x50 && magic.ends_with("*M\x18");
  if (magic.starts_with("\x28\xB5\x2F\xFD") || is_skippable_frame) return std::make_unique<ZstdDecoder>();
  if (magic.starts_with("\x1F\x8B\x08")) return std::make_unique<GzipDecoder>();
  return nullptr;
}

}  // namespace

DecompressingSource::DecompressingSource(Source& compressed) : compressed_(compressed) {}

DecompressingSource::~DecompressingSource() = default;

std::optional<std::size_t> DecompressingSource::read(std::span<char> buffer) {
  if (!is_recognised_ && !recognise()) return std::nullopt;
  if (decoder_) return decompress(buffer);
  if (unread_.empty()) return compressed_.read(buffer);
  const std::size_t count = unread_.copy(buffer.data(), buffer.size());
  unread_.remove_prefix(count);
  return count;
}

bool DecompressingSource::recognise() {
  while (fetched_.size() < magic_length) {
    const std::optional<std::size_t> count = fetch(magic_length - fetched_.size());
    if (!count) return false;
    if (*count == 0) break;
  }
  decoder_ = decoder_for(unread_);
  return is_recognised_ = true;
}

std::optional<std::size_t> DecompressingSource::fetch(std::size_t most) {
  char* room = fetched_.room_for(most);
  const std::optional<std::size_t> count = compressed_.read({room, most});
  fetched_.advance_to(room + count.value_or(0));
  unread_ = fetched_.view();
  return count;
}

std::optional<std::size_t> DecompressingSource::decompress(std::span<char> buffer) {
  for (;;) {
    if (const std::size_t made = decoder_->decode(unread_, buffer)) return made;
    if (!unread_.empty()) continue;
    fetched_.clear();
    const std::optional<std::size_t> count = fetch(128 << 10);
    if (count == 0) decoder_->check_end();
    if (count.value_or(0) == 0) return count;
  }
}

}  // namespace ada
