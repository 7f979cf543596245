#include "cli/views/comparison_view.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <span>

#include "cli/terminal/layout.hpp"
#include "cli/terminal/terminal.hpp"
#include "core/text/text.hpp"

namespace ada::cli {
namespace {

std::string signed_duration(Nanos time) {
  return fmt::format("{}{}", time > 0 ? "+" : "", duration_text(time));
}

std::string each(const Amount& side) { return duration_text(side.each()); }

std::string explanation(const Change& change) {
  const auto& [op, event, before, after] = change;
  if (before.count == 0 || after.count == 0) {
    const Amount& side = before.count == 0 ? after : before;
    return fmt::format("{}: {} of {}", change.cause(), counted(side.count, "call"), each(side));
  }
  if (before.count == after.count) {
    return fmt::format("{}: {} → {} each, {}", change.cause(), each(before), each(after),
                       counted(after.count, "call"));
  }
  std::string text = fmt::format("{}: count {} → {} ({})", change.cause(), before.count, after.count,
                                 signed_duration(change.from_count()));
  if (change.from_speed() == 0) return text;
  return text +
         fmt::format(", each {} → {} ({})", each(before), each(after), signed_duration(change.from_speed()));
}

std::string change_text(const Change& change) {
  const std::string event = shortened(printable(spoken_name(change.detail)), 30);
  const std::string op = shortened(printable(spoken_name(change.name)),
                                   std::max<std::size_t>(terminal_width(), 56) - 16 - width_of(event));
  const std::string indent(14, ' ');
  return fmt::format(
      "{}  {}  {}\n{}",
      styled(right_aligned(signed_duration(change.delta()), 12), change.delta() > 0 ? "31" : "32"),
      styled(op, "1"), event, wrapped(explanation(change), indent, indent));
}

}  // namespace

std::string comparison_text(const Comparison& comparison, std::size_t top) {
  const std::optional<double> growth = comparison.busy.growth();
  std::string text =
      wrapped(fmt::format("busy time, waits excluded: {} → {} ({}{})", duration_text(comparison.busy.before),
                          duration_text(comparison.busy.after), signed_duration(comparison.busy.delta()),
                          growth ? fmt::format(", {:+.1f}%", *growth * 100) : ""));
  if (comparison.changes.empty()) return text + "no change\n";
  top = std::min(top, comparison.changes.size());
  text += '\n';
  for (const Change& change : std::span(comparison.changes).first(top)) text += change_text(change);
  const auto rest = static_cast<std::int64_t>(comparison.changes.size() - top);
  return rest == 0 ? text : text + fmt::format("and {} (--top)\n", counted(rest, "smaller change"));
}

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
