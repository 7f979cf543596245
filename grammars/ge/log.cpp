#include "grammars/ge/log.hpp"

#include <boost/unordered/unordered_flat_set.hpp>

#include <array>
#include <cstring>
#include <ranges>
#include <span>
#include <utility>

#include "core/text/hash.hpp"
#include "grammars/common/line_ends.hpp"
#include "grammars/ge/line_parser.hpp"
#include "grammars/ge/syntax.hpp"

namespace ada::ge {
namespace {

namespace x3 = boost::spirit::x3;
using grammar::parse_prefix;

class BlockParser {
 public:
  BlockParser(SharedNames& keys, Parsed& parsed) : keys_(keys), parsed_(parsed), lines_(keys, parsed) {}

  void parse(Block block, FastPath fast_path) {
    at_ = block.text.data();
    repeated_ = block.repeated;
    parsed_.newlines = 0;
    grammar::LineEnds line_ends(block.text);
    for (Newlines newlines; !(newlines = line_ends.next()).empty();) take_lines(newlines, fast_path);
    const std::string_view unfinished(at_, block.text.data() + block.text.size());
    if (!unfinished.empty()) take_any_line(unfinished, parsed_.newlines, repeated_, false);
  }

 private:
  using Newlines = std::span<const char* const>;

  struct QueuedLine {
    Record record;
    std::string_view key;
    std::uint64_t hash;
  };

  struct RecentLabel {
    std::string_view text;  // all that stands before the stamp
    StreamId stream = unlabelled;
  };

  void take_lines(Newlines newlines, FastPath fast_path) {
    while (!newlines.empty()) {
      const std::size_t plain = repeated_ == 0 && fast_path == FastPath::on ? queue_plain_lines(newlines) : 0;
      if (plain > 0) take_queued_lines(newlines.first(plain));
      if (plain == newlines.size()) return;
      take_any_line({at_, newlines[plain]}, parsed_.newlines++, std::exchange(repeated_, 0), true);
      at_ = newlines[plain] + 1;
      newlines = newlines.subspan(plain + 1);
    }
  }

  // The fast path. A plain line is one Start or End with a full time, after at most a label. Whatever lies
  // between the stamp and the mark is looked up as one key, so the grammar checks each key only when it is
  // first seen. Returns how many lines at the front are like that.
  [[gnu::noinline, gnu::flatten]] std::size_t queue_plain_lines(Newlines newlines) {
    const char* start = at_;
    for (std::size_t i = 0; i < newlines.size(); start = newlines[i++] + 1) {
      std::string_view text(start, newlines[i]);
      if (text.ends_with('\r')) text.remove_suffix(1);
      Record& record = queue_[i].record;
      if (!syntax::take_last_mark(text, record.mark)) return i;
      record.stream = unlabelled;
      if (!take_stamp(text, record) && !take_label_and_stamp(text, record)) return i;
      queue_[i].key = text;
    }
    return newlines.size();
  }

  // Labels repeat and are mostly of one length, so the text of that length is first looked for among recent
  // ones. A label that a stamp follows cannot be longer than it was.
  bool take_label_and_stamp(std::string_view& line, Record& record) {
    const std::string_view guess = line.substr(0, label_length_);
    std::string_view rest = line.substr(guess.size());
    const RecentLabel* label = &recent_label(guess);
    if (label->text != guess || !take_stamp(rest, record)) [[unlikely]] {
      const RecentLabel found = read_label(line);
      rest = line.substr(found.text.size());
      if (!take_stamp(rest, record)) return false;
      label = &(recent_label(found.text) = found);
      label_length_ = found.text.size();
    }
    record.stream = label->stream;
    line = rest;
    return true;
  }

  RecentLabel& recent_label(std::string_view text) {
    return recent_labels_[hash_of(text) % recent_labels_.size()];
  }

  [[gnu::noinline]] RecentLabel read_label(std::string_view line) {
    const Label label = leading_label(line);
    return {line.substr(0, label.end + (line.substr(label.end).starts_with(' ') ? 1 : 0)),
            parsed_.stream_of(label)};
  }

  // Each step is done for all the lines before the next, so that their cache misses overlap.
  [[gnu::noinline, gnu::flatten]] void take_queued_lines(Newlines newlines) {
    const std::span<QueuedLine> lines(queue_.data(), newlines.size());
    for (QueuedLine& queued : lines) keys_.prefetch_slot(queued.hash = hash_of(queued.key));
    constexpr std::size_t distance = 16;
    for (const QueuedLine& queued : lines | std::views::take(distance)) keys_.prefetch_entry(queued.hash);
    const std::uint32_t first = parsed_.newlines;
    for (std::uint32_t i = 0; i < lines.size(); ++i) {
      keys_.prefetch_entry(item_ahead(lines, i, distance).hash);
      const QueuedLine& queued = lines[i];
      SharedNames::Id key = keys_.find(queued.key, queued.hash);
      if (key == SharedNames::absent) [[unlikely]] {
        if (!is_key(queued.key)) {
          take_any_line({i == 0 ? at_ : newlines[i - 1] + 1, newlines[i]}, first + i, 0, true);
          continue;
        }
        key = keys_.add(queued.key, queued.hash);
      }
      Record& record = parsed_.records.emplace_back(queued.record);
      record.key = key;
      record.line = first + i;
    }
    parsed_.newlines += static_cast<std::uint32_t>(lines.size());
    at_ = newlines.back() + 1;
  }

  bool take_stamp(std::string_view& line, Record& record) {
    const char* at = line.data();
    const char* end = at + line.size();
    if (!x3::parse(at, end, syntax::stamp(record, grammar::NineteenDigitsParser(recent_time_)))) return false;
    line = {at, end};
    return true;
  }

  [[gnu::noinline]] static bool is_key(std::string_view text) {
    return grammar::matches(text, syntax::key) && !find_tag(text);
  }

  [[gnu::noinline]] void take_any_line(std::string_view line, std::uint32_t number, std::size_t repeated,
                                       bool has_newline) {
    LinePart part{.text = line, .number = number, .begins_line = repeated == 0, .ends_line = has_newline};
    const std::optional<Tag> tag = find_tag(line);
    if (!tag && part.is_whole() && LineParser::is_other_text(line)) {
      parsed_.keep({line.data(), line.size() + 1});
      return;
    }
    const Label label = find_label(line);
    if (tag && (label.is_tag || label.stream == unlabelled)) {
      take_tagged_line(part, repeated, *tag);
      return;
    }
    const std::size_t label_end = part.begins_line ? label.end : repeated;
    part.text.remove_prefix(label_end);
    part.stream = parsed_.stream_of(label);
    take_text(part.begins_line ? line.substr(0, label_end) : "", part, label.follows_other_text);
  }

  // A line of GE's leaves neither its label nor an empty line in the other text.
  void take_text(std::string_view label, const LinePart& part, bool must_stay) {
    std::string& text = parsed_.other_text;
    const std::size_t line_start = text.size();
    parsed_.keep(label);
    const std::size_t label_end = text.size();
    if (lines_.parse(part) && !must_stay && is_blank(std::string_view(text).substr(label_end))) {
      text.resize(line_start);
    } else if (part.ends_line) {
      parsed_.keep("\n");
    }
  }

  void take_tagged_line(const LinePart& line, std::size_t repeated, Tag first) {
    const char* start = line.text.data();
    const char* end = start + line.text.size();
    const bool follows_other_text = !leading_label(line.text).is_tag;
    if (follows_other_text) {
      lines_.parse({.text = {start + repeated, first.text.data()},
                    .number = line.number,
                    .begins_line = line.begins_line,
                    .ends_line = true});
    } else {
      first.text = {start, repeated > 0 ? start + repeated : first.end()};
    }
    for (std::optional<Tag> tag = first, next; tag; tag = next) {
      next = find_tag({tag->end(), end});
      const bool is_repeated = tag->end() == start + repeated;
      take_piece({.tag = is_repeated ? "" : tag->text,
                  .text = {tag->end(), next ? next->text.data() : end},
                  .ends_line = !next && line.ends_line,
                  .follows_other_text = follows_other_text && !next},
                 tag->stream, line.number);
    }
  }

  // A piece is left to the PieceJoiner unless this block shows that it is a whole line.
  void take_piece(Piece piece, StreamId stream, std::uint32_t number) {
    if (!piece.ends_line) {
      at_line_start_.erase(stream);
    } else if (!at_line_start_.insert(stream).second && !piece.follows_other_text) {
      take_text(piece.tag, {.text = piece.text, .stream = stream, .number = number, .is_tagged = true},
                false);
      return;
    }
    piece.place = parsed_.other_text.size();
    parsed_.pieces.push_back(piece);
    parsed_.records.push_back({.line = number, .stream = stream, .mark = Mark::piece});
  }

  SharedNames& keys_;
  Parsed& parsed_;
  LineParser lines_;
  const char* at_ = nullptr;  // the next line
  std::size_t repeated_ = 0;  // of that line
  std::array<QueuedLine, grammar::LineEnds::most> queue_{};
  std::array<RecentLabel, 512> recent_labels_;
  std::size_t label_length_ = 0;
  grammar::NineteenDigitsParser::Memory recent_time_;
  boost::unordered_flat_set<StreamId> at_line_start_;
};

}  // namespace

void DamageSigns::add(DamageSigns later) {
  has_stray_mark = has_stray_mark || later.has_stray_mark || (has_full_time && later.has_bracket);
  has_full_record = has_full_record || later.has_full_record;
  has_record = has_record || later.has_record;
  has_full_time = has_full_time || later.has_full_time;
}

void parse(Block block, SharedNames& keys, Parsed& parsed, FastPath fast_path) {
  parsed.records.clear();
  parsed.pieces.clear();
  parsed.processes.clear();
  parsed.other_text.clear();
  BlockParser(keys, parsed).parse(block, fast_path);
}

KeyParts split_key(std::string_view key) {
  const std::size_t space = key.rfind(' ');
  KeyParts parts{.op = key.substr(0, space), .event = key.substr(space + 1)};
  if (parse_prefix(parts.op, syntax::nameless)) parts.op = {};
  const std::size_t suffix = parts.op.rfind("_in_");
  if (suffix != std::string_view::npos && suffix > 1 &&
      parse_prefix(parts.op.substr(suffix), syntax::input_suffix)) {
    parts.owner = parts.op.substr(0, suffix);
  }
  return parts;
}

}  // namespace ada::ge
