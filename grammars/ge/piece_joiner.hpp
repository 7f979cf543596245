#pragma once

#include <cstdint>
#include <map>
#include <string>

#include "grammars/ge/log.hpp"

namespace ada::ge {

// Puts together the lines that mpirun has split with its tags. It takes a log's blocks in order.
//
// A plain line that follows a tag is never a piece, so that such lines stay with the parallel parsers. What
// its stream had left unfinished then ends before it.
class PieceJoiner {
 public:
  // Replaces the block's pieces with the records and other text of the lines that they complete.
  // `first_line` is the number of the block's first line.
  void join(Parsed& block, SharedNames& keys, std::uint64_t first_line);

  // At the end of the log, while bytes() is not 0: moves one line to an empty block, and gives its number.
  std::uint64_t flush_one(Parsed& block, SharedNames& keys);

  // The memory that unfinished lines take.
  [[nodiscard]] std::size_t bytes() const { return unfinished_bytes_ + (unfinished_.size() * sizeof(Line)); }

 private:
  struct Line {
    std::string text;        // that is not yet parsed
    std::size_t passed = 0;  // bytes of `text` that have gone out as other text
    std::string tag;         // of the first piece that has not gone out, or else of the latest
    std::uint64_t number = 0;
    bool needs_tag = false;  // before any more of its text goes out
    bool was_cut = false;
    bool has_items = false;
    bool has_other_text = false;
  };
  class Pass;

  std::map<StreamId, Line> unfinished_;
  std::size_t unfinished_bytes_ = 0;
};

}  // namespace ada::ge
