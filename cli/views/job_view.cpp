#include "cli/views/job_view.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <iterator>
#include <span>
#include <tuple>
#include <vector>

#include "cli/terminal/layout.hpp"
#include "cli/terminal/terminal.hpp"
#include "cli/views/capture_view.hpp"
#include "cli/views/comparison_view.hpp"
#include "core/text/text.hpp"
#include "stages/job/verdict/job_tables.hpp"
#include "stages/job/verdict/job_verdict.hpp"

namespace ada::cli {
namespace {

constexpr std::size_t most_listed = 20;
constexpr std::size_t usual_line_width = 80;

template <class Item>
std::string listed(const std::vector<Item>& items) {
  const std::size_t shown = std::min(items.size(), most_listed);
  return fmt::format("{}{}", fmt::join(std::span(items).first(shown), ", "),
                     shown == items.size() ? "" : fmt::format(" and {} more", items.size() - shown));
}

std::string rank_title(const RankLoad& rank) {
  return fmt::format("rank {} ({})", rank.rank, listed(rank.inputs));
}

std::string job_counts_text(const Job& job) {
  const Load all = job.total();
  std::string text = fmt::format(
      "{}, {}, {}{}\n", counted(std::ssize(job.ranks), "rank"), counted(all.dumps, "dump"),
      counted(all.spans, "span"),
      all.problems == 0 ? "" : fmt::format(", {} (see job_ranks.csv)", counted(all.problems, "problem")));
  if (!job.batch.skipped.empty())
    text += wrapped(printable(fmt::format("no dump in: {}", listed(job.batch.skipped))), "", "  ");
  return text;
}

// Users' names may be of any length, so a sentence is cut to a few lines.
std::string sentence_text(std::string_view text, std::size_t lines, std::string_view first_indent = "",
                          std::string_view indent = "") {
  return wrapped(shortened(printable(text), lines * usual_line_width), first_indent, indent, screen_width());
}

std::string job_name_text(const Job& job) {
  return job.name.empty() ? "" : styled(sentence_text(fmt::format("== {} ==", job.name), 1), "1");
}

std::string job_remarks_text(const JobVerdict& verdict, std::size_t most) {
  const std::size_t shown = std::min(most, verdict.remarks.size());
  std::string text;
  for (const std::string& remark : std::span(verdict.remarks).first(shown))
    text += sentence_text(remark, 5, "  * ", "    ");
  if (shown < verdict.remarks.size())
    text += fmt::format("  * and {} more (--all-tables)\n", verdict.remarks.size() - shown);
  return text;
}

std::string job_table_text(const Table& table, std::size_t top) {
  return table.rows.empty() ? "" : '\n' + table_text(table.for_people(), top);
}

// Without the columns of times that are 0 throughout.
Table without_empty_columns(Table table) {
  for (std::size_t column = 0; column < table.columns.size(); ++column) {
    const auto is_zero = [&](const Table::Cells& row) { return row[column] == Table::Cell(Nanos{0}); };
    if (table.columns[column].unit == Table::Unit::time && std::ranges::all_of(table.rows, is_zero))
      table.columns[column].title.clear();
  }
  return table;
}

// In a pipe, nothing else keeps a table within the width of the screen.
void shorten_names(Table& table) {
  constexpr std::size_t longest_name = 50;
  for (Table::Cells& row : table.rows) {
    for (Table::Cell& cell : row) {
      if (auto* name = std::get_if<std::string>(&cell)) *name = shortened(printable(*name), longest_name);
    }
  }
}

std::string job_changes_text(const JobVerdict& verdict, std::size_t most) {
  const std::size_t shown = std::min(most, verdict.findings.size());
  std::string text = shown == 0 ? "" : changes_title_text("Saves at most, in all");
  for (std::size_t i = 0; i < shown; ++i) {
    const JobFinding& finding = verdict.findings[i];
    const bool is_repeated =
        finding.text == verdict.text || std::ranges::count(verdict.remarks, finding.text) > 0;
    text += numbered_change_text(i + 1, shortened(printable(finding.action), 2 * usual_line_width),
                                 duration_text(finding.saving),
                                 is_repeated ? "" : shortened(printable(finding.text), 3 * usual_line_width));
  }
  if (shown < verdict.findings.size())
    text += fmt::format("  and {} more (--all-tables)\n", verdict.findings.size() - shown);
  return text;
}

// The key of the table that the verdict rests on.
std::string_view evidence_key(const Job& job, const JobVerdict& verdict) {
  if (verdict.kind == "stalls") return "stalls";
  if (verdict.kind == "link") return "slow_links";
  if (verdict.kind == "uncaptured") return "waited_for";
  if (!job.late_rank || verdict.culprit.empty()) return {};
  if (job.late_rank->cause == Straggler::Cause::free) return job.free_difference.empty() ? "steps" : "free";
  return job.kernel_difference.has_shapes ? "kernels" : "computing";
}

class JobText {
 public:
  JobText(const Job& job, const JobTextOptions& options)
      : job_(job), options_(options), verdict_(verdict_of(job)) {
    if (!job.lateness || job.ranks.size() == 1) return;
    const Lateness& lateness = *job.lateness;
    const bool blames_ranks = !verdict_.culprit.empty() && verdict_.diagnosis != RankFault::heavy_stage;
    breakdown_ = without_empty_columns(
        breakdown_table(lateness, job.delays, !blames_ranks && lateness.stages().size() > 1));
    if (!job.is_judged_by_lateness()) return;
    evidence_ = {stalls_table(lateness), late_ranks_table(lateness, job.delays)};
    std::ranges::move(straggler_tables(job), std::back_inserter(evidence_));
    evidence_.insert(evidence_.end(), {waited_for_table(lateness), links_table(lateness)});
    if (options.shows_all_tables) return;
    std::erase_if(evidence_, [&](const Table& table) {
      return !options.shows_evidence || table.key != evidence_key(job, verdict_);
    });
    for (Table& table : evidence_) shorten_names(table);
  }

  // `items` are those of the remarks and of the changes.
  [[nodiscard]] std::string text(std::size_t rows, std::size_t items, bool has_tables) const {
    std::string text = job_name_text(job_) + styled(sentence_text(verdict_.text, 5), "1") +
                       job_remarks_text(verdict_, items) + job_table_text(breakdown_, rows) +
                       job_changes_text(verdict_, items);
    for (const Table& table : evidence_) text += has_tables ? job_table_text(table, rows) : "";
    if (!options_.shows_evidence) return text;
    if (!job_.is_judged_by_lateness() && job_.straggler()) text += busiest_text(rows);
    return text + '\n' + job_counts_text(job_);
  }

 private:
  [[nodiscard]] std::string busiest_text(std::size_t rows) const {
    return '\n' + sentence_text(fmt::format("Straggler: {}", rank_title(job_.ranks[job_.busiest])), 2) +
           sentence_text(
               fmt::format("Compared on the {} with the median: {}", job_.is_about_device ? "device" : "host",
                           rank_title(job_.ranks[job_.median])),
               2) +
           comparison_text(job_.difference, rows);
  }

  const Job& job_;
  const JobTextOptions& options_;
  JobVerdict verdict_;
  Table breakdown_;
  std::vector<Table> evidence_;
};

}  // namespace

void warn_about_job(const Job& job) {
  if (job.batch.shards > 1 && !job.batch.missing_shards.empty()) {
    print_warning(fmt::format("missing or unfinished: shard{} {} of {} (counted from 0)",
                              job.batch.missing_shards.size() > 1 ? "s" : "",
                              listed(job.batch.missing_shards), job.batch.shards));
  }
  for (const auto& [name, shard, reason] :
       std::span(job.batch.missing).first(std::min(job.batch.missing.size(), most_listed))) {
    print_warning(fmt::format("missing: {}{}", name.empty() ? "" : name + ": ", reason));
  }
  if (job.batch.missing.size() > most_listed)
    print_warning(
        fmt::format("missing: {} more, which --json lists", job.batch.missing.size() - most_listed));
  for (const std::string& warning : job.warnings) print_warning(warning);
}

std::string job_text(const Job& job, const JobTextOptions& options) {
  // With the lines that the command adds, that is 40.
  constexpr std::ptrdiff_t most_lines = 35;
  if (job.ranks.size() == 1 && !job.is_judged_by_lateness() && job.unfiltered_ranks.empty())
    return job.name.empty() ? job_counts_text(job)
                            : job_name_text(job) + wrapped(printable(verdict_of(job).text));
  const JobText parts(job, options);
  if (options.shows_all_tables) return parts.text(options.top, ~std::size_t{0}, true);
  if (options.top > JobTextOptions().top) return parts.text(options.top, options.top, true);
  // When room is short, the tables shrink first. Then the evidence goes, and then the lists shrink.
  std::string text;
  for (const auto& [rows, items, has_tables] : {std::tuple(10U, 6U, true),
                                                {8U, 6U, true},
                                                {4U, 6U, true},
                                                {8U, 6U, false},
                                                {4U, 6U, false},
                                                {4U, 5U, false},
                                                {4U, 4U, false},
                                                {2U, 3U, false},
                                                {2U, 2U, false},
                                                {1U, 1U, false}}) {
    text = parts.text(std::min<std::size_t>(rows, options.top), items, has_tables);
    if (std::ranges::count(text, '\n') <= most_lines) break;
  }
  return text;
}

}  // namespace ada::cli
