#include "sinks/output/growing_file.hpp"

#include <tbb/parallel_for.h>
#include <zlib.h>
#include <zstd.h>

#include <array>
#include <bit>
#include <memory>
#include <new>
#include <vector>

#include "sinks/output/deflate.hpp"

namespace ada {
namespace {

// Level 1 keeps up with formatting, and these reports shrink well at any level.
constexpr int level = 1;

// With room for the worst case, lack of memory is the only way for this to fail.
void compress_zstd(std::string_view text, TextBuffer& compressed) {
  const std::unique_ptr<ZSTD_CCtx, decltype(&ZSTD_freeCCtx)> context(ZSTD_createCCtx(), ZSTD_freeCCtx);
  if (!context) throw std::bad_alloc();
  ZSTD_CCtx_setParameter(context.get(), ZSTD_c_compressionLevel, level);
  ZSTD_CCtx_setParameter(context.get(), ZSTD_c_checksumFlag, 1);
  const std::size_t room = ZSTD_compressBound(text.size());
  char* out = compressed.room_for(room);
  const std::size_t size = ZSTD_compress2(context.get(), out, room, text.data(), text.size());
  if (ZSTD_isError(size) != 0) throw std::bad_alloc();
  compressed.advance_to(out + size);
}

// Perfetto reads only the first member of a gzip file, so the whole report is one member (RFC 1952). Each
// piece is a series of deflate blocks that ends on a whole byte, and an empty block closes the stream.
constexpr std::string_view gzip_header("\x1f\x8b\x08\0\0\0\0\0\0\x03", 10);
constexpr std::string_view last_deflate_block("\x03\0", 2);

}  // namespace

std::string_view extension_of(Compression compression) {
  if (compression == Compression::none) return "";
  return compression == Compression::zstd ? ".zst" : ".gz";
}

GrowingFile::GrowingFile(StagedFile& file, Compression compression) : file_(file), compression_(compression) {
  if (compression_ == Compression::gzip) file_.write(gzip_header);
}

GrowingFile::GrowingFile(const ReportContext& context, std::string_view kind, std::string_view extension)
    : GrowingFile(context.files.open(
                      context.files.name(kind, extension).append(extension_of(context.options.compression))),
                  context.options.compression) {}

void GrowingFile::compress(Piece& piece) const {
  const std::string_view text = piece.text.view();
  piece.compressed.clear();
  if (text.empty()) return;
  if (compression_ == Compression::zstd) compress_zstd(text, piece.compressed);
  if (compression_ == Compression::gzip) {
    deflate(text, Deflated::open_blocks, piece.compressed);
    piece.crc =
        static_cast<std::uint32_t>(crc32_z(0, reinterpret_cast<const Bytef*>(text.data()), text.size()));
  }
}

void GrowingFile::write(const Piece& piece) {
  if (piece.text.size() == 0) return;
  size_ += piece.text.size();
  if (compression_ == Compression::gzip)
    crc_ =
        static_cast<std::uint32_t>(crc32_combine(crc_, piece.crc, static_cast<z_off_t>(piece.text.size())));
  file_.write(compression_ == Compression::none ? piece.text.view() : piece.compressed.view());
}

void GrowingFile::write(std::string_view text) {
  constexpr std::size_t piece_size = 128 << 10;
  if (compression_ == Compression::none) {
    size_ += text.size();
    file_.write(text);
    return;
  }
  std::vector<Piece> pieces((text.size() + piece_size - 1) / piece_size);
  tbb::parallel_for(std::size_t{0}, pieces.size(), [&](std::size_t i) {
    pieces[i].text.append(text.substr(i * piece_size, piece_size));
    compress(pieces[i]);
  });
  for (const Piece& piece : pieces) write(piece);
}

void GrowingFile::finish() {
  if (compression_ != Compression::gzip) return;
  const std::array checks{crc_, static_cast<std::uint32_t>(size_)};
  const auto trailer = std::bit_cast<std::array<char, sizeof checks>>(checks);
  file_.write(last_deflate_block);
  file_.write({trailer.data(), trailer.size()});
}

}  // namespace ada
