#include "cli/views/diff_view.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <cstdlib>
#include <vector>

#include "cli/terminal/layout.hpp"
#include "cli/terminal/terminal.hpp"
#include "cli/views/comparison_view.hpp"
#include "core/text/text.hpp"
#include "stages/job/job_tables.hpp"

namespace ada::cli {
namespace {

std::string spread_text(const StepChange::Spreads& spreads) {
  const auto side = [](const StepSpread& spread) {
    if (spread.steps == 1) return std::string("1 step");
    return fmt::format("{} of {}{} to {}", counted(spread.steps, "step"), spread.steps < 5 ? "" : "mostly ",
                       duration_text(spread.low), duration_text(spread.high));
  };
  return wrapped(fmt::format("These are the medians of {} before, and {} after.", side(spreads.before),
                             side(spreads.after)));
}

std::string parts_text(const StepChange& steps, std::size_t top) {
  std::string text;
  const std::string whole = steps.basis == StepChange::Basis::wall ? "run" : "step";
  const auto add_table = [&](const std::string& title, const std::vector<NamedChange>& changes,
                             std::size_t rows) {
    if (!changes.empty())
      text += '\n' + table_text(changes_table("", title, changes, "before", "after"), rows);
  };
  std::vector<NamedChange> parts(steps.parts.begin(), steps.parts.end());
  std::erase_if(parts, [](const NamedChange& part) {
    return part.name == "other" && std::max(std::abs(part.before), std::abs(part.after)) < microsecond;
  });
  add_table(fmt::format("Parts of the {}{}", whole, steps.ranks.empty() ? "" : ", as a mean over the ranks"),
            parts, parts.size());
  constexpr std::array<std::string_view, 3> titles{"Computing in a {}, by op type",
                                                   "Communication in a {}, overlapped or not",
                                                   "Free time in a {}, by source line and cause"};
  for (std::size_t part = 0; part < titles.size(); ++part)
    add_table(fmt::format(fmt::runtime(titles[part]), whole), steps.parts[part].details, top);
  return text;
}

std::string rank_changes_text(const StepChange& steps, std::size_t top) {
  using enum Table::Unit;
  Table table{
      .title = "Differences by rank",
      .columns = {
          {"", "rank", count}, {"", "computing", time}, {"", "communication", time}, {"", "free", time}}};
  for (const StepChange::RankChange& rank : steps.ranks)
    table.rows.push_back({rank.rank, rank.computing, rank.communication, rank.free});
  return table.rows.empty() ? "" : '\n' + table_text(table, top);
}

}  // namespace

std::string diff_text(const Diff& diff, std::size_t top) {
  // The comparison of busy times has its own first line.
  if (!diff.steps) return comparison_text(diff.ops, top);
  std::string text = styled(wrapped(printable(diff.verdict())), "1");
  if (const StepChange::Spreads* spreads = diff.spreads(); spreads != nullptr && spreads->has_several())
    text += spread_text(*spreads);
  return text + parts_text(*diff.steps, top) + rank_changes_text(*diff.steps, top);
}

}  // namespace ada::cli
