#include "pipeline/sources/decompressing_source.hpp"

#include <fmt/core.h>
#include <isa-l/igzip_lib.h>
#include <zstd.h>
#include <zstd_errors.h>

#include <algorithm>
#include <array>
#include <bit>
#include <new>

#include "core/model/error.hpp"
#include "core/text/text.hpp"
#include "pipeline/sources/compressed_names.hpp"

namespace ada {

class DecompressingSource::Decoder {
 public:
  explicit Decoder(std::string_view tool) : tool_(tool) {}
  Decoder(const Decoder&) = delete;
  Decoder& operator=(const Decoder&) = delete;
  virtual ~Decoder() = default;

  // Consumes from the front of `input`, and returns the number of bytes that it made.
  virtual std::size_t decode(std::string_view& input, std::span<char> output) = 0;

  [[nodiscard]] bool is_in_frame() const { return is_in_frame_; }

  void check_end() const {
    if (is_in_frame_) fail("is cut short");
  }

 protected:
  void set_in_frame(bool is_in_frame) { is_in_frame_ = is_in_frame; }

  [[noreturn]] void fail(std::string_view fault) const {
    throw ContentError(
        fmt::format("the {} stream {}", tool_, fault),
        fmt::format("Copy the file again. To analyse the part that is readable: {} -dc FILE | ada-pa -",
                    tool_));
  }

 private:
  std::string_view tool_;
  bool is_in_frame_ = false;
};

namespace {

class ZstdDecoder : public DecompressingSource::Decoder {
 public:
  explicit ZstdDecoder(std::size_t memory)
      : Decoder("zstd"), window_bits_(std::clamp(static_cast<int>(std::bit_width(memory)) - 1, 27, 31)) {
    if (!context_) throw std::bad_alloc();
    ZSTD_DCtx_setParameter(context_.get(), ZSTD_d_windowLogMax, window_bits_);
  }

  std::size_t decode(std::string_view& input, std::span<char> output) override {
    ZSTD_inBuffer in{input.data(), input.size(), 0};
    ZSTD_outBuffer out{output.data(), output.size(), 0};
    const std::size_t expected = ZSTD_decompressStream(context_.get(), &out, &in);
    if (ZSTD_isError(expected) != 0) refuse(expected);
    if (in.pos > 0 || out.pos > 0) set_in_frame(expected != 0);
    input.remove_prefix(in.pos);
    return out.pos;
  }

 private:
  [[noreturn]] void refuse(std::size_t result) const {
    const ZSTD_ErrorCode code = ZSTD_getErrorCode(result);
    if (code == ZSTD_error_frameParameter_windowTooLarge && window_bits_ < 31) {
      throw ContentError(
          fmt::format("the zstd stream was made with --long, and needs a window of over {}",
                      bytes_text(std::int64_t{1} << window_bits_)),
          "Use --memory 2G, which is enough for any --long. With several inputs, also use -j1.");
    }
    if (code == ZSTD_error_memory_allocation) {
      throw ContentError("out of memory for the zstd stream's window",
                         "Raise the limit on memory (ulimit -v).");
    }
    fail(fmt::format("is corrupt ({})", ZSTD_getErrorName(result)));
  }

  int window_bits_;
  std::unique_ptr<ZSTD_DCtx, decltype(&ZSTD_freeDCtx)> context_{ZSTD_createDCtx(), ZSTD_freeDCtx};
};

// ISA-L inflates several times as fast as zlib.
class GzipDecoder : public DecompressingSource::Decoder {
 public:
  GzipDecoder() : Decoder("gzip") {}

  std::size_t decode(std::string_view& input, std::span<char> output) override {
    if (!is_in_frame() && input.empty()) return 0;
    if (!is_in_frame()) begin_member(input.front());
    // NOLINTNEXTLINE(cppcoreguidelines-pro-type-const-cast): it only reads them
    state_.next_in = reinterpret_cast<std::uint8_t*>(const_cast<char*>(input.data()));
    state_.avail_in = static_cast<std::uint32_t>(input.size());
    state_.next_out = reinterpret_cast<std::uint8_t*>(output.data());
    state_.avail_out = static_cast<std::uint32_t>(output.size());
    // Left to itself, isal_inflate() misreads a header that comes in pieces.
    if (is_in_header_) is_in_header_ = checked(isal_read_gzip_header(&state_, &header_)) == ISAL_END_INPUT;
    if (!is_in_header_) checked(isal_inflate(&state_));
    set_in_frame(state_.block_state != ISAL_BLOCK_FINISH);
    input.remove_prefix(input.size() - state_.avail_in);
    return output.size() - state_.avail_out;
  }

 private:
  void begin_member(char first_byte) {
    if (first_byte != '\x1F') checked(ISAL_INVALID_WRAPPER);
    isal_inflate_init(&state_);
    state_.crc_flag = ISAL_GZIP_NO_HDR_VER;
    header_ = {};
    is_in_header_ = true;
  }

  int checked(int status) {
    if (status == ISAL_INCORRECT_CHECKSUM) fail("is corrupt (wrong checksum)");
    if (status == ISAL_INVALID_WRAPPER || status == ISAL_UNSUPPORTED_METHOD)
      fail("is corrupt (invalid header)");
    if (status < 0) fail("is corrupt (invalid data)");
    return status;
  }

  inflate_state state_{};
  isal_gzip_header header_{};
  bool is_in_header_ = false;
};

constexpr std::size_t magic_length = 4;

// Most text fails this by its first byte, and need not wait for more.
bool may_begin_magic(std::string_view bytes) {
  return bytes.size() < magic_length && bytes.find('\n') == std::string_view::npos &&
         (bytes.empty() || bytes[0] == '\x28' || bytes[0] == '\x1F' || (bytes[0] & 0xF0) == 0x50);
}

std::unique_ptr<DecompressingSource::Decoder> decoder_for(std::string_view magic, std::size_t memory) {
  const bool is_skippable_frame =
      magic.size() == magic_length && (magic[0] & 0xF0) == 0x50 && magic.ends_with("*M\x18");
  if (magic.starts_with("\x28\xB5\x2F\xFD") || is_skippable_frame)
    return std::make_unique<ZstdDecoder>(memory);
  if (magic.starts_with("\x1F\x8B\x08")) return std::make_unique<GzipDecoder>();
  return nullptr;
}

}  // namespace

DecompressingSource::DecompressingSource(Source& compressed, std::size_t memory)
    : compressed_(compressed), memory_(memory) {}

DecompressingSource::~DecompressingSource() = default;

std::optional<std::size_t> DecompressingSource::read(std::span<char> buffer) {
  if (!is_recognised_ && !recognise()) return std::nullopt;
  if (decoder_) return decompress(buffer);
  if (unread_.empty()) return compressed_.read(buffer);
  const std::size_t count = unread_.copy(buffer.data(), buffer.size());
  unread_.remove_prefix(count);
  return count;
}

bool DecompressingSource::is_between_frames() const {
  return unread_.empty() && !(decoder_ && decoder_->is_in_frame());
}

bool DecompressingSource::recognise() {
  while (may_begin_magic(fetched_.view())) {
    const std::optional<std::size_t> count = fetch(magic_length - fetched_.size());
    if (!count) return false;
    if (*count == 0) break;
  }
  decoder_ = decoder_for(unread_, memory_);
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
    if (!decoder_->is_in_frame())
      unread_.remove_prefix(std::min(unread_.find_first_not_of('\0'), unread_.size()));
    if (const std::size_t made = decoder_->decode(unread_, buffer)) return made;
    if (!unread_.empty()) continue;
    fetched_.clear();
    const std::optional<std::size_t> count = fetch(128 << 10);
    if (count == 0) decoder_->check_end();
    if (count.value_or(0) == 0) return count;
  }
}

void read_piece(Source& source, std::string& text, std::size_t size) {
  text.clear();
  std::array<char, 8192> buffer{};
  while (text.size() < size) {
    const std::span room = std::span(buffer).first(std::min(buffer.size(), size - text.size()));
    const std::size_t count = source.read(room).value_or(0);
    if (count == 0) return;
    text.append(buffer.data(), count);
  }
}

bool is_compressed_copy(const std::filesystem::path& file) {
  constexpr std::size_t piece_size = 64 << 10;
  constexpr int most_pieces = 1024;
  const std::filesystem::path original = file.parent_path() / file.stem();
  std::error_code means_no;
  if (!is_compressed(file) || !std::filesystem::is_regular_file(file, means_no) ||
      !std::filesystem::is_regular_file(original, means_no))
    return false;
  try {
    FileSource plain(original);
    FileSource stored(file);
    DecompressingSource compressed(stored);
    std::string expected;
    std::string found;
    for (int piece = 0; piece < most_pieces; ++piece) {
      read_piece(plain, expected, piece_size);
      read_piece(compressed, found, piece_size);
      if (found != expected || found.empty()) break;
    }
    return found == expected;
  } catch (const Error&) {
    return false;
  }
}

}  // namespace ada
