#include "grammars/ge/log.hpp"

#include <algorithm>
#include <array>
#include <cstring>
#include <span>
#include <utility>

#include "core/text/hash.hpp"
#include "grammars/ge/scanner.hpp"

namespace ada::ge {
namespace {

namespace x3 = boost::spirit::x3;
using grammar::is_digit;
using grammar::matches;
using grammar::parse_prefix;

bool has_full_time(std::string_view text) {
  return !std::ranges::search_n(text, syntax::full_time_length, true, {}, is_digit).empty();
}

bool has_stray_mark(std::string_view line) {
  for (std::size_t at = line.find(']'); at != std::string_view::npos; at = line.find(']', at + 1)) {
    if (parse_prefix(line.substr(at), syntax::stray_mark)) return true;
  }
  const auto* bracket = static_cast<const char*>(::memrchr(line.data(), '[', line.size()));
  return bracket != nullptr && has_full_time({line.data(), bracket});
}

class BlockParser {
 public:
  BlockParser(SharedNames& keys, Parsed& parsed) : keys_(keys), parsed_(parsed) {}

  void parse(Block block) {
    const char* at = block.text.data();
    const char* end = at + block.text.size();
    std::uint32_t number = 0;
    for (std::size_t repeated = block.repeated; at != end; repeated = 0, ++number) {
      const auto* newline =
          static_cast<const char*>(std::memchr(at, '\n', static_cast<std::size_t>(end - at)));
      if (newline == nullptr || repeated > 0 || !hold_usual_line(at, newline, number)) {
        take_held_lines();
        take_rough_line({at, newline == nullptr ? end : newline}, number, repeated, newline != nullptr);
        if (newline == nullptr) break;
      } else if (held_count_ == held_.size()) {
        take_held_lines();
      }
      at = newline + 1;
    }
    take_held_lines();
    parsed_.newlines = number;
  }

 private:
  struct HeldLine {
    const char* start;
    Record record;
    const char* newline;
    std::uint64_t hash;
    std::string_view key;
  };

  // The usual line is one Start or End with a full time, and at most a label. Whatever lies between the stamp
  // and the mark is looked up as one key, so the grammar checks each key only when it is first seen. Lines
  // are held until a number of them can be looked up together.
  [[gnu::always_inline]] bool hold_usual_line(const char* start, const char* newline, std::uint32_t number) {
    std::string_view text(start, newline);
    if (text.ends_with('\r')) text.remove_suffix(1);
    HeldLine& held = held_[held_count_];
    Record& record = held.record;
    if (!syntax::take_last_mark(text, record.mark)) return false;

    record.rank = no_rank;
    if (text.empty() || !is_digit(text.front()) || !take_stamp(text, record)) {
      std::string_view body = text;  // a copy, which lets `text` stay in registers
      record.rank = scanner_.take_label(body);
      text.remove_prefix(text.size() - body.size());
      if (text.starts_with(' ')) text.remove_prefix(1);
      if (!take_stamp(text, record)) return false;
    }
    if (!record.full_time) return false;
    record.line = number;
    held.start = start;
    held.newline = newline;
    held.key = text;
    held.hash = hash_of(text);
    keys_.prefetch_slot(held.hash);
    ++held_count_;
    return true;
  }

  void take_held_lines() {
    const std::span<const HeldLine> lines(held_.data(), std::exchange(held_count_, 0));
    for (const HeldLine& held : lines) keys_.prefetch_entry(held.hash);
    for (const HeldLine& held : lines) {
      SharedNames::Id key = keys_.find(held.key, held.hash);
      if (key == SharedNames::absent) [[unlikely]] {
        if (!is_key(held.key)) {
          take_rough_line({held.start, held.newline}, held.record.line, 0, true);
          continue;
        }
        key = keys_.add(held.key, held.hash);
      }
      parsed_.records.emplace_back(held.record).key = key;
    }
  }

  [[gnu::always_inline]] static bool take_stamp(std::string_view& line, Record& record) {
    const char* at = line.data();
    const char* end = at + line.size();
    if (!x3::parse(at, end, syntax::stamp(record))) return false;
    line = {at, end};
    return true;
  }

  [[gnu::noinline]] static bool is_key(std::string_view text) { return matches(text, syntax::key); }

  [[gnu::noinline]] void take_rough_line(std::string_view line, std::uint32_t number, std::size_t repeated,
                                         bool is_whole) {
    std::string_view body = line;
    const Record blank{.line = number, .rank = scanner_.take_label(body)};
    const std::size_t first_item = parsed_.records.size();
    const std::size_t text_before = parsed_.other_text.size();
    const char* end = line.data() + line.size();
    const char* unclaimed = line.data() + repeated;
    LineSigns signs{.ends_line = is_whole};

    Record& record = scanner_.record = blank;
    std::string_view rest = LineScanner::may_hold_item(body) ? body : body.substr(body.size());
    for (std::string_view item; !(item = scanner_.take_item(rest, end)).empty();) {
      if (record.mark <= Mark::instant) {
        record.key = intern(scanner_.key);
        signs.has_record = true;
        signs.has_full_record = signs.has_full_record || record.full_time;
      }
      const std::string_view before(unclaimed, std::max(unclaimed, item.data()));
      record.rank = scanner_.label_ending(before).value_or(blank.rank);
      parsed_.records.push_back(record);
      keep_text(before);
      unclaimed = item.data() + item.size();
    }
    keep_text({unclaimed, end});
    const std::size_t label_size = repeated == 0 ? line.size() - body.size() : 0;
    finish_text(text_before, label_size, parsed_.records.size() > first_item, is_whole);

    const bool is_piece = repeated > 0 || !is_whole;
    signs.has_stray_mark = !signs.has_full_record && has_stray_mark(body);
    signs.has_full_time = !is_whole && has_full_time(body);
    signs.has_bracket = repeated > 0 && body.find('[') != std::string_view::npos;
    // They go before the line's items, as an end marker among them would close the dump that the line harms.
    if (signs.has_stray_mark || is_piece) {
      record = blank;
      record.mark = Mark::signs;
      record.signs = signs;
      parsed_.records.insert(parsed_.records.begin() + static_cast<std::ptrdiff_t>(first_item), record);
    }
  }

  SharedNames::Id intern(std::string_view key) {
    const std::uint64_t hash = hash_of(key);
    const SharedNames::Id id = keys_.find(key, hash);
    return id == SharedNames::absent ? keys_.add(key, hash) : id;
  }

  void keep_text(std::string_view text) {
    if (parsed_.keeps_other_text) parsed_.other_text += text;
  }

  // A line of GE's leaves neither its label nor an empty line behind.
  void finish_text(std::size_t line_start, std::size_t label_size, bool has_items, bool is_whole) {
    std::string& text = parsed_.other_text;
    if (has_items && text.find_first_not_of(" \r", line_start + label_size) == std::string::npos) {
      text.resize(line_start);
    } else if (is_whole) {
      keep_text("\n");
    }
  }

  SharedNames& keys_;
  Parsed& parsed_;
  LineScanner scanner_;
  std::array<HeldLine, 64> held_{};
  std::size_t held_count_ = 0;
};

}  // namespace

void LineSigns::add(LineSigns later) {
  has_stray_mark = has_stray_mark || later.has_stray_mark || (has_full_time && later.has_bracket);
  has_full_record = has_full_record || later.has_full_record;
  has_record = has_record || later.has_record;
  has_full_time = has_full_time || later.has_full_time;
}

void parse(Block block, SharedNames& keys, Parsed& parsed) {
  parsed.records.clear();
  parsed.other_text.clear();
  BlockParser(keys, parsed).parse(block);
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
