#include "grammars/ge/piece_joiner.hpp"

#include <algorithm>
#include <utility>
#include <vector>

#include "grammars/ge/line_parser.hpp"

namespace ada::ge {

// The work on one block.
class PieceJoiner::Pass {
 public:
  Pass(PieceJoiner& joiner, Parsed& block, SharedNames& keys)
      : joiner_(joiner), block_(block), parser_(keys, block) {}

  void add(const Piece& piece, const Record& place, std::uint64_t first_line) {
    stream_ = place.stream;
    number_ = place.line;
    Line& line = joiner_.unfinished_[stream_];
    if (line.passed == line.text.size() && !piece.tag.empty()) line.tag = piece.tag;
    line.needs_tag = line.needs_tag || !piece.tag.empty();
    line.text += piece.text;
    line.number = first_line + number_;
    joiner_.unfinished_bytes_ += piece.text.size();
    if (piece.ends_line) {
      const std::size_t text_before = block_.other_text.size();
      end_line(line, "\n");
      if (piece.follows_other_text && block_.other_text.size() == text_before) block_.keep("\n");
    } else {
      take_what_is_ready(line, piece.text.size());
    }
  }

  // Ends a line that will get no further piece. Does nothing if the stream is at the start of a line.
  void flush(StreamId stream, std::uint32_t number, std::string_view newline) {
    const auto found = joiner_.unfinished_.find(stream);
    if (found == joiner_.unfinished_.end()) return;
    stream_ = stream;
    number_ = number;
    found->second.needs_tag = true;
    end_line(found->second, newline);
  }

 private:
  void end_line(Line& line, std::string_view newline) {
    parse_front(line, line.text.size(), true);
    if (line.has_other_text || !line.has_items) pass_on(line, newline);
    joiner_.unfinished_.erase(stream_);
  }

  void take_what_is_ready(Line& line, std::size_t new_bytes) {
    parse_front(line, cut_in_line(line.text, Flow::running), false);
    const std::size_t searched = std::min(line.text.size(), new_bytes + syntax::end_marker_text.size() - 1);
    const std::string_view news = std::string_view(line.text).substr(line.text.size() - searched);
    if (news.find('\r') != std::string_view::npos ||
        news.find(syntax::end_marker_text) != std::string_view::npos)
      parse_front(line, cut_in_line(line.text, Flow::paused), false);

    // The job's own text goes out as it came. Only text that begins like GE's waits for the rest of its line.
    const std::string_view text = line.text;
    if (is_blank(text) ? line.has_items : syntax::may_begin_item(text.substr(text.find_first_not_of(" \r"))))
      return;
    pass_on(line, text.substr(line.passed));
    line.passed = text.size();
  }

  void parse_front(Line& line, std::size_t length, bool ends_line) {
    if (length == 0 && !ends_line) return;
    const std::size_t passed = std::min(line.passed, length);
    const std::size_t text_before = block_.other_text.size();
    line.has_items |= parser_.parse({.text = std::string_view(line.text).substr(0, length),
                                     .stream = stream_,
                                     .number = number_,
                                     .begins_line = !line.was_cut,
                                     .ends_line = ends_line,
                                     .is_tagged = true,
                                     .passed = passed});
    const std::string other = block_.other_text.substr(text_before);
    block_.other_text.resize(text_before);
    if (line.has_other_text || !line.has_items || !is_blank(other)) pass_on(line, other);
    line.text.erase(0, length);
    if (line.text.capacity() > 2 * line.text.size()) line.text.shrink_to_fit();
    line.passed -= passed;
    line.was_cut = true;
    joiner_.unfinished_bytes_ -= length;
  }

  void pass_on(Line& line, std::string_view text) {
    if (text.empty()) return;
    if (std::exchange(line.needs_tag, false)) block_.keep(line.tag);
    block_.keep(text);
    line.has_other_text = true;
  }

  PieceJoiner& joiner_;
  Parsed& block_;
  LineParser parser_;
  StreamId stream_ = unlabelled;
  std::uint32_t number_ = 0;
};

void PieceJoiner::join(Parsed& block, SharedNames& keys, std::uint64_t first_line) {
  if (block.pieces.empty() && unfinished_.empty()) return;
  const std::vector<Record> records = std::exchange(block.records, {});
  const std::string other_text = std::exchange(block.other_text, {});
  block.records.reserve(records.size());

  Pass pass(*this, block, keys);
  auto piece = block.pieces.begin();
  std::size_t copied = 0;
  StreamId at_line_start = unlabelled;
  for (const Record& record : records) {
    if (record.mark == Mark::piece) {
      block.other_text.append(other_text, copied, piece->place - copied);
      copied = piece->place;
      pass.add(*piece++, record, first_line);
      at_line_start = unlabelled;
      continue;
    }
    if (record.stream != at_line_start) pass.flush(record.stream, record.line, "\n");
    at_line_start = record.stream;
    block.records.push_back(record);
  }
  block.other_text.append(other_text, copied);
  block.pieces.clear();
}

std::uint64_t PieceJoiner::flush_one(Parsed& block, SharedNames& keys) {
  const std::uint64_t number = unfinished_.begin()->second.number;
  Pass(*this, block, keys).flush(unfinished_.begin()->first, 0, "");
  return number;
}

}  // namespace ada::ge
