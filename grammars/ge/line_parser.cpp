#include "grammars/ge/line_parser.hpp"

#include <algorithm>
#include <cstring>

#include "core/text/hash.hpp"
#include "grammars/common/byte_window.hpp"

namespace ada::ge {
namespace {

bool has_full_time(std::string_view text) {
  return !std::ranges::search_n(text, syntax::full_time_length, true, {}, grammar::is_digit).empty();
}

bool has_stray_mark(std::string_view line) {
  for (std::size_t at = line.find(']'); at != std::string_view::npos;
       at = grammar::find_pair(line, ']', ' ', at + 1)) {
    if (grammar::parse_prefix(line.substr(at), syntax::stray_mark)) return true;
  }
  const auto* bracket = static_cast<const char*>(::memrchr(line.data(), '[', line.size()));
  return bracket != nullptr && has_full_time({line.data(), bracket});
}

}  // namespace

bool LineParser::is_other_text(std::string_view line) {
  return !LineScanner::may_hold_item(line) && !has_stray_mark(line);
}

bool LineParser::parse(const LinePart& part) {
  const std::string_view text = part.text;
  const Record blank{.line = part.number, .stream = part.stream};
  const std::size_t first_item = parsed_.records.size();
  const char* end = text.data() + text.size();
  const char* unclaimed = text.data() + part.passed;
  DamageSigns signs{.ends_line = part.ends_line};

  Record& record = scanner_.record = blank;
  std::string_view rest = LineScanner::may_hold_item(text) ? text : text.substr(text.size());
  for (std::string_view item; !(item = scanner_.take_item(rest, end)).empty();) {
    if (record.mark <= Mark::instant) {
      record.key = intern(scanner_.key);
      signs.has_record = true;
      signs.has_full_record = signs.has_full_record || record.full_time;
    }
    const std::string_view before(unclaimed, std::max(unclaimed, item.data()));
    record.stream = stream_after(before, part);
    parsed_.records.push_back(record);
    parsed_.keep(before);
    unclaimed = std::max(unclaimed, rest.data());
  }
  parsed_.keep({unclaimed, end});
  const bool has_items = parsed_.records.size() > first_item;

  signs.has_stray_mark = !signs.has_full_record && has_stray_mark(text);
  signs.has_full_time = !part.ends_line && has_full_time(text);
  signs.has_bracket = !part.begins_line && text.find('[') != std::string_view::npos;
  // They go before the line's items, as an end marker among them would close the dump that the line harms.
  if (signs.has_stray_mark || !part.is_whole()) {
    record = blank;
    record.mark = Mark::signs;
    record.signs = signs;
    parsed_.records.insert(parsed_.records.begin() + static_cast<std::ptrdiff_t>(first_item), record);
  }
  return has_items;
}

// The stream of the item that follows `text`. A label between a CR and the item counts: it begins a line on
// a terminal, and in a log that is saved with CR line ends.
StreamId LineParser::stream_after(std::string_view text, const LinePart& part) {
  text.remove_prefix(text.size() - std::min(text.size(), longest_label));
  const std::size_t redraw = text.rfind('\r');
  if (redraw == std::string_view::npos || part.is_tagged) return part.stream;
  text.remove_prefix(redraw + 1);
  const Label label = find_label(text);
  return label.stream != unlabelled && is_blank(text.substr(label.end)) ? parsed_.stream_of(label)
                                                                        : part.stream;
}

SharedNames::Id LineParser::intern(std::string_view key) {
  const std::uint64_t hash = hash_of(key);
  const SharedNames::Id id = keys_.find(key, hash);
  return id == SharedNames::absent ? keys_.add(key, hash) : id;
}

}  // namespace ada::ge
