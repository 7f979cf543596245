#include "sinks/output/growing_file.hpp"

#define ZLIB_CONST
#include <zlib.h>
#include <zstd.h>

#include <new>

namespace ada {
namespace {

// Level 1 keeps up with formatting, and these reports shrink well at any level.
constexpr int level = 1;

// With room for the worst case, lack of memory is the only way for these to fail.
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

void compress_gzip(std::string_view text, TextBuffer& compressed) {
  constexpr int gzip_window = MAX_WBITS + 16;
  z_stream stream{};
  if (deflateInit2(&stream, level, Z_DEFLATED, gzip_window, 8, Z_DEFAULT_STRATEGY) != Z_OK)
    throw std::bad_alloc();
  const std::unique_ptr<z_stream, decltype(&deflateEnd)> ending(&stream, deflateEnd);
  stream.next_in = reinterpret_cast<const Bytef*>(text.data());
  stream.avail_in = static_cast<uInt>(text.size());
  stream.avail_out = static_cast<uInt>(deflateBound(&stream, text.size()));
  char* out = compressed.room_for(stream.avail_out);
  stream.next_out = reinterpret_cast<Bytef*>(out);
  if (deflate(&stream, Z_FINISH) != Z_STREAM_END) throw std::bad_alloc();
  compressed.advance_to(out + stream.total_out);
}

}  // namespace

std::string_view extension_of(Compression compression) {
  if (compression == Compression::none) return "";
  return compression == Compression::zstd ? ".zst" : ".gz";
}

GrowingFile::GrowingFile(const ReportContext& context, std::string_view kind, std::string_view extension)
    : GrowingFile(context.files.open(
                      context.files.name(kind, extension).append(extension_of(context.options.compression))),
                  context.options.compression) {}

void GrowingFile::compress(Piece& piece) const {
  piece.compressed.clear();
  if (piece.text.size() == 0) return;
  if (compression_ == Compression::zstd) compress_zstd(piece.text.view(), piece.compressed);
  if (compression_ == Compression::gzip) compress_gzip(piece.text.view(), piece.compressed);
}

void GrowingFile::write(const Piece& piece) {
  size_ += piece.text.size();
  file_.write(compression_ == Compression::none ? piece.text.view() : piece.compressed.view());
}

void GrowingFile::write(std::string_view text) {
  Piece piece;
  piece.text.append(text);
  compress(piece);
  write(piece);
}

}  // namespace ada
