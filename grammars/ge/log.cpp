#include "grammars/ge/log.hpp"

#include <boost/unordered/unordered_flat_set.hpp>

#include <array>
#include <cstring>
#include <span>
#include <utility>

#include "core/text/hash.hpp"
#include "grammars/ge/line_parser.hpp"
#include "grammars/ge/syntax.hpp"

namespace ada::ge {
namespace {

namespace x3 = boost::spirit::x3;
using grammar::parse_prefix;

class BlockParser {
 public:
  BlockParser(SharedNames& keys, Parsed& parsed) : keys_(keys), parsed_(parsed), lines_(keys, parsed) {}

  [[gnu::flatten]] void parse(Block block, Shortcut shortcut) {
    const char* at = block.text.data();
    const char* end = at + block.text.size();
    std::uint32_t number = 0;
    for (std::size_t repeated = block.repeated; at != end; repeated = 0, ++number) {
      const auto* newline =
          static_cast<const char*>(std::memchr(at, '\n', static_cast<std::size_t>(end - at)));
      if (newline == nullptr || repeated > 0 || shortcut == Shortcut::off ||
          !queue_usual_line(at, newline, number)) {
        take_queued_lines();
        take_any_line({at, newline == nullptr ? end : newline}, number, repeated, newline != nullptr);
        if (newline == nullptr) break;
      } else if (queue_size_ == queue_.size()) {
        take_queued_lines();
      }
      at = newline + 1;
    }
    take_queued_lines();
    parsed_.newlines = number;
  }

 private:
  struct QueuedLine {
    const char* start;
    Record record;
    const char* newline;
    std::uint64_t hash;
    std::string_view key;
  };

  struct RecentLabel {
    std::string_view text;  // all that stands before the stamp
    StreamId stream = unlabelled;
  };

  // The shortcut. The usual line is one Start or End with a full time, after at most a label. Whatever lies
  // between the stamp and the mark is looked up as one key, so the grammar checks each key only when it is
  // first seen. Lines wait in a queue, so that the cache misses of their lookups overlap.
  bool queue_usual_line(const char* start, const char* newline, std::uint32_t number) {
    std::string_view text(start, newline);
    if (text.ends_with('\r')) text.remove_suffix(1);
    QueuedLine& queued = queue_[queue_size_];
    Record& record = queued.record;
    if (!syntax::take_last_mark(text, record.mark)) return false;

    record.stream = unlabelled;
    if (!take_stamp(text, record) && !take_label_and_stamp(text, record)) return false;
    record.line = number;
    queued.start = start;
    queued.newline = newline;
    queued.key = text;
    queued.hash = hash_of(text);
    keys_.prefetch_slot(queued.hash);
    ++queue_size_;
    return true;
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

  [[gnu::noinline]] void take_queued_lines() {
    const std::span<const QueuedLine> lines(queue_.data(), std::exchange(queue_size_, 0));
    for (const QueuedLine& queued : lines) keys_.prefetch_entry(queued.hash);
    for (const QueuedLine& queued : lines) {
      SharedNames::Id key = keys_.find(queued.key, queued.hash);
      if (key == SharedNames::absent) [[unlikely]] {
        if (!is_key(queued.key)) {
          take_any_line({queued.start, queued.newline}, queued.record.line, 0, true);
          continue;
        }
        key = keys_.add(queued.key, queued.hash);
      }
      parsed_.records.emplace_back(queued.record).key = key;
    }
  }

  static bool take_stamp(std::string_view& line, Record& record) {
    const char* at = line.data();
    const char* end = at + line.size();
    if (!x3::parse(at, end, syntax::stamp(record, grammar::nineteen_digits))) return false;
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
  std::array<QueuedLine, 64> queue_{};
  std::size_t queue_size_ = 0;
  std::array<RecentLabel, 512> recent_labels_;
  std::size_t label_length_ = 0;
  boost::unordered_flat_set<StreamId> at_line_start_;
};

}  // namespace

void LineSigns::add(LineSigns later) {
  has_stray_mark = has_stray_mark || later.has_stray_mark || (has_full_time && later.has_bracket);
  has_full_record = has_full_record || later.has_full_record;
  has_record = has_record || later.has_record;
  has_full_time = has_full_time || later.has_full_time;
}

void parse(Block block, SharedNames& keys, Parsed& parsed, Shortcut shortcut) {
  parsed.records.clear();
  parsed.pieces.clear();
  parsed.processes.clear();
  parsed.other_text.clear();
  BlockParser(keys, parsed).parse(block, shortcut);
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
