#include "cli/views/diff_view.hpp"

#include "cli/terminal/layout.hpp"
#include "cli/terminal/terminal.hpp"
#include "cli/views/comparison_view.hpp"
#include "core/text/text.hpp"

namespace ada::cli {

std::string diff_text(const Diff& diff, std::size_t top) {
  std::string text;
  // The list of changes in busy time has its own first line.
  if (diff.iterations || diff.obstacle) text += styled(wrapped(printable(diff.verdict())), "1");
  if (diff.obstacle && !diff.limit) text += wrapped(diff.obstacle->advice);
  if (const std::string spread = diff.spread_text(); !spread.empty()) text += wrapped(spread);
  for (const std::string& remark : diff.remarks()) text += wrapped(printable(remark), "  * ", "    ");
  if (!diff.iterations && (diff.are_totals_comparable || !diff.obstacle))
    text += comparison_text(diff.ops, top);
  for (const Table& table : diff.tables()) {
    const bool is_whole = table.key == "breakdown" || table.key == "setup";
    text += '\n' + table_text(table.for_people(), is_whole ? table.rows.size() : top);
  }
  return text;
}

}  // namespace ada::cli
