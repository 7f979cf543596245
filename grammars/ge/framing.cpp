#include <cstring>

#include "grammars/ge/log.hpp"
#include "grammars/ge/scanner.hpp"

namespace ada::ge {
namespace {

// Where an unfinished line can be cut without cutting an item; 0 if it should wait.
std::size_t cut_in_line(std::string_view line, Flow flow) {
  if (line.size() >= 4 * syntax::longest_item) {
    // The scanner starts one item early, to fall into step before the place where it stops.
    std::string_view rest = line.substr(line.size() - (2 * syntax::longest_item));
    LineScanner scanner;
    const char* after_item = rest.data();
    while (!scanner.take_item(rest, line.data() + line.size() - syntax::longest_item).empty())
      after_item = rest.data();
    // A CR and a label stay with the item that they may lead.
    const std::string_view gap(std::max(after_item, rest.data() - syntax::longest_label), rest.data());
    const std::size_t redraw = std::min(gap.rfind('\r'), gap.size());
    return static_cast<std::size_t>(gap.data() - line.data()) + redraw;
  }
  if (flow == Flow::running) return 0;
  const std::size_t marker = line.rfind(syntax::end_marker_text);
  if (marker != std::string_view::npos) return marker + syntax::end_marker_text.size();
  // What a progress bar has drawn over can go out too, which keeps --tee lively.
  const std::size_t redraw = line.substr(0, line.size() - 1).rfind('\r');
  return redraw == std::string_view::npos ? 0 : redraw;
}

}  // namespace

Cut cut(std::string_view pending, Flow flow) {
  const void* newline = ::memrchr(pending.data(), '\n', pending.size());
  const std::size_t whole_lines =
      newline == nullptr ? 0
                         : static_cast<std::size_t>(static_cast<const char*>(newline) - pending.data()) + 1;
  const std::string_view line = pending.substr(whole_lines);
  const std::size_t piece = cut_in_line(line, flow);
  if (piece == 0) return {.length = whole_lines};

  // The rest keeps its rank. Without one, a tab stops other text from being read as a label.
  std::string_view body = line;
  const std::int32_t rank = LineScanner().take_label(body);
  return {.length = whole_lines + piece, .repeat = rank == no_rank ? "\t" : std::to_string(rank) + ": "};
}

}  // namespace ada::ge
