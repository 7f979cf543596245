#include "sinks/output/deflate.hpp"

#include <isa-l/igzip_lib.h>

#include <array>
#include <memory>

#include "core/model/error.hpp"

namespace ada {
namespace {

void add_text(std::string_view text, std::uint16_t flush, isal_zstream& stream) {
  // NOLINTNEXTLINE(cppcoreguidelines-pro-type-const-cast): it only reads them
  stream.next_in = reinterpret_cast<std::uint8_t*>(const_cast<char*>(text.data()));
  stream.avail_in = static_cast<std::uint32_t>(text.size());
  stream.flush = flush;
  if (isal_deflate(&stream) != COMP_OK || stream.avail_in > 0 || stream.avail_out == 0)
    throw Error("a report could not be compressed");
}

}  // namespace

// ISA-L deflates several times as fast as zlib.
void deflate(std::string_view text, Deflated form, TextBuffer& compressed) {
  struct Workspace {
    isal_zstream stream;
    std::array<std::uint8_t, ISAL_DEF_LVL1_DEFAULT> tables;
  };
  const auto workspace = std::make_unique<Workspace>();
  isal_zstream& stream = workspace->stream;
  isal_deflate_init(&stream);
  stream.level = 1;
  stream.level_buf = workspace->tables.data();
  stream.level_buf_size = ISAL_DEF_LVL1_DEFAULT;
  if (form == Deflated::zlib_stream) stream.gzip_flag = IGZIP_ZLIB;
  // Text that does not shrink grows a little.
  stream.avail_out = static_cast<std::uint32_t>(text.size() + (text.size() / 8) + 1024);
  char* out = compressed.room_for(stream.avail_out);
  stream.next_out = reinterpret_cast<std::uint8_t*>(out);

  // If a stream begins with a long text, ISA-L 2.30 hashes the stream's own address by mistake. The same text
  // then gives other bytes now and then. A short first block avoids that.
  constexpr std::size_t first_block = 16;
  const std::string_view start = text.substr(0, first_block);
  add_text(start, SYNC_FLUSH, stream);
  stream.end_of_stream = form == Deflated::zlib_stream ? 1 : 0;
  add_text(text.substr(start.size()), FULL_FLUSH, stream);
  compressed.advance_to(out + stream.total_out);
}

}  // namespace ada
