#include "cli/views/diff_view.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cstdlib>
#include <vector>

#include "cli/terminal/layout.hpp"
#include "cli/terminal/terminal.hpp"
#include "cli/views/comparison_view.hpp"
#include "core/text/text.hpp"

namespace ada::cli {
namespace {

std::string spread_text(const StepChange::Spreads& spreads, const std::string& unit) {
  const auto side = [&](const StepSpread& spread) {
    if (spread.steps == 1) return counted(1, unit);
    const std::string low = duration_text(spread.low);
    const std::string high = duration_text(spread.high);
    return fmt::format("{} of {}{}", counted(spread.steps, unit), spread.steps < 5 ? "" : "mostly ",
                       low == high ? low : low + " to " + high);
  };
  return wrapped(fmt::format("These are the medians of {} before, and {} after.", side(spreads.before),
                             side(spreads.after)));
}

std::string change_tables_text(const Diff& diff, const StepChange& steps, std::size_t top) {
  std::string text;
  const auto add_table = [&](const Table& table, std::size_t rows) {
    if (!table.rows.empty()) text += '\n' + table_text(table, rows);
  };
  const auto add_changes = [&](const std::string& title, const std::vector<Change>& changes,
                               std::size_t rows) {
    add_table(changes_table("", title, changes, diff.crosses_vendors() ? diff.device_before : "before",
                            diff.crosses_vendors() ? diff.device_after : "after"),
              rows);
  };
  std::vector<Change> components(steps.components.begin(), steps.components.end());
  std::erase_if(components, [](const Change& one) {
    return one.name == "other" && std::max(std::abs(one.before.time), std::abs(one.after.time)) < microsecond;
  });
  add_changes(
      fmt::format("The {}'s time{}", steps.unit(), steps.ranks.empty() ? "" : ", as a mean over the ranks"),
      components, components.size());

  // The types of kernels say more than their families, but only if both sides have the same.
  const bool shows_types = !diff.runs_other_kernels() && steps.by_op.empty();
  for (const Table& table : diff.tables()) {
    if (!shows_types) add_table(table, top);
  }
  if (shows_types) add_changes("Computing, by op type", steps.components[0].details, top);
  if (!diff.crosses_vendors())
    add_changes("Communication, overlapped or not", steps.components[1].details, top);
  add_changes("Free time, by source line and cause", steps.components[2].details, top);
  add_table(diff.ranks_table(), top);
  return text;
}

}  // namespace

std::string diff_text(const Diff& diff, std::size_t top) {
  // The comparison of busy times has its own first line.
  if (!diff.steps) return comparison_text(diff.ops, top);
  std::string text = styled(wrapped(printable(diff.verdict())), "1");
  if (const StepChange::Spreads* spreads = diff.spreads(); spreads != nullptr && spreads->has_several())
    text += spread_text(*spreads, diff.steps->unit());
  for (const std::string& remark : diff.remarks()) text += wrapped(printable(remark), "  * ", "    ");
  return text + change_tables_text(diff, *diff.steps, top);
}

}  // namespace ada::cli
