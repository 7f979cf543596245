#pragma once

#include <cstdint>
#include <string_view>

#include "grammars/ge/log.hpp"
#include "grammars/ge/scanner.hpp"

namespace ada::ge {

// A line without its label and newline, or a part of one that was cut between items.
struct LinePart {
  std::string_view text;
  StreamId stream = unlabelled;
  std::uint32_t number = 0;  // within the block
  bool begins_line = true;
  bool ends_line = true;
  bool is_tagged = false;  // then the stream is certain, whatever other labels the text holds
  std::size_t passed = 0;  // bytes at the front that have been kept as other text already

  [[nodiscard]] bool is_whole() const { return begins_line && ends_line; }
};

inline bool is_blank(std::string_view text) {
  return text.find_first_not_of(" \r") == std::string_view::npos;
}

// Reads lines that may hold anything, by the full grammar.
class LineParser {
 public:
  LineParser(SharedNames& keys, Parsed& parsed) : keys_(keys), parsed_(parsed) {}

  // A quick test that is true only of lines with no item and no sign of damage.
  static bool is_other_text(std::string_view line);

  // Adds the part's signs and items to the records, and the rest to the other text. Returns whether it had
  // an item.
  bool parse(const LinePart& part);

 private:
  StreamId stream_after(std::string_view text, const LinePart& part);
  SharedNames::Id intern(std::string_view key);

  SharedNames& keys_;
  Parsed& parsed_;
  LineScanner scanner_;
};

}  // namespace ada::ge
