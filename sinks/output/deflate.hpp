#pragma once

#include <cstdint>
#include <string_view>

#include "core/text/text_buffer.hpp"

namespace ada {

enum class Deflated : std::uint8_t {
  zlib_stream,  // whole, with its header and checksum (RFC 1950)
  open_blocks   // blocks that end on a whole byte, so that more can follow (RFC 1951)
};

// Appends the compressed text.
void deflate(std::string_view text, Deflated form, TextBuffer& compressed);

}  // namespace ada
