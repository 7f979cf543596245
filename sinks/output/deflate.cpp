#include "sinks/output/deflate.hpp"

#include <isa-l/igzip_lib.h>

#include <array>
#include <memory>

#include "core/model/error.hpp"

namespace ada {

// ISA-L deflates several times as fast as zlib.
void deflate(std::string_view text, Deflated form, TextBuffer& compressed) {
  struct Workspace {
    isal_zstream stream;
    std::array<std::uint8_t, ISAL_DEF_LVL1_DEFAULT> tables;
  };
  const auto workspace = std::make_unique<Workspace>();
  isal_zstream& stream = workspace->stream;
  isal_deflate_stateless_init(&stream);
  stream.level = 1;
  stream.level_buf = workspace->tables.data();
  stream.level_buf_size = ISAL_DEF_LVL1_DEFAULT;
  if (form == Deflated::zlib_stream) {
    stream.gzip_flag = IGZIP_ZLIB;
    stream.end_of_stream = 1;
  } else {
    stream.flush = FULL_FLUSH;
  }
  // NOLINTNEXTLINE(cppcoreguidelines-pro-type-const-cast): it only reads them
  stream.next_in = reinterpret_cast<std::uint8_t*>(const_cast<char*>(text.data()));
  stream.avail_in = static_cast<std::uint32_t>(text.size());
  // Text that does not shrink is stored, with a few bytes for each block.
  stream.avail_out = stream.avail_in + (stream.avail_in / 1024) + 1024;
  char* out = compressed.room_for(stream.avail_out);
  stream.next_out = reinterpret_cast<std::uint8_t*>(out);
  if (isal_deflate_stateless(&stream) != COMP_OK) throw Error("a report could not be compressed");
  compressed.advance_to(out + stream.total_out);
}

}  // namespace ada
