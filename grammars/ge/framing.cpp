#include <algorithm>
#include <cstring>

#include "grammars/ge/log.hpp"
#include "grammars/ge/scanner.hpp"

namespace ada::ge {

std::size_t cut_in_line(std::string_view line, Flow flow) {
  if (line.size() >= 4 * syntax::longest_item) {
    // The scanner may start inside an item, so it starts an item's length before the place of the cut.
    std::string_view rest = line.substr(line.size() - (2 * syntax::longest_item));
    LineScanner scanner;
    const char* after_item = rest.data();
    while (!scanner.take_item(rest, line.data() + line.size() - syntax::longest_item).empty())
      after_item = rest.data();
    // A CR and a label stay with the item that they may lead.
    const std::string_view gap(std::max(after_item, rest.data() - longest_label), rest.data());
    const std::size_t redraw = std::min(gap.rfind('\r'), gap.size());
    return static_cast<std::size_t>(gap.data() - line.data()) + redraw;
  }
  if (flow == Flow::running) return 0;
  const std::size_t marker = line.rfind(syntax::end_marker_text);
  if (marker != std::string_view::npos) return marker + syntax::end_marker_text.size();
  // A progress bar never ends its line, so --tee gets the text up to its latest CR.
  const std::size_t redraw = line.substr(0, line.size() - 1).rfind('\r');
  return redraw == std::string_view::npos ? 0 : redraw;
}

Cut cut(std::string_view pending, Flow flow) {
  const void* newline = ::memrchr(pending.data(), '\n', pending.size());
  const std::size_t whole_lines =
      newline == nullptr ? 0
                         : static_cast<std::size_t>(static_cast<const char*>(newline) - pending.data()) + 1;
  const std::string_view line = pending.substr(whole_lines);
  const std::size_t length = cut_in_line(line, flow);
  if (length == 0) return {.length = whole_lines};

  // The rest keeps its stream: that of the line's label, or of the last tag before the cut.
  Label label = find_label(line);
  std::size_t tags_end = 0;
  if (label.is_tag || label.stream == unlabelled) {
    while (const std::optional<Tag> tag = find_tag(line.substr(tags_end))) {
      if (tag->text.data() >= line.data() + length) break;
      label = {.stream = tag->stream, .is_tag = true};
      tags_end = static_cast<std::size_t>(tag->text.data() - line.data()) + tag->text.size();
    }
  }
  // No label goes on past a CR, so the rest cannot be taken for one.
  return {.length = whole_lines + std::max(length, tags_end), .repeat = text_of(label) + '\r'};
}

}  // namespace ada::ge
