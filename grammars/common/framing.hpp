#pragma once

#include <cstdint>
#include <string>
#include <string_view>

// How a stream is cut into blocks that can be parsed side by side. Each format has a function
// `Cut cut(std::string_view pending, Flow flow)`.
namespace ada {

enum class Flow : std::uint8_t {
  running,  // more is at hand
  paused    // the writer has gone quiet, so whatever is complete should go out now
};

struct Cut {
  std::size_t length = 0;  // of the next block; 0, or no more than was repeated, asks for more bytes
  std::string repeat;      // goes in front of the rest, when a line is cut and its start is needed again
};

struct Block {
  std::string_view text;
  std::size_t repeated = 0;  // how much of the text is the previous Cut's `repeat`
};

}  // namespace ada
