#include "cli/views/job_view.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <span>
#include <vector>

#include "cli/terminal/layout.hpp"
#include "cli/terminal/terminal.hpp"
#include "cli/views/comparison_view.hpp"
#include "core/text/text.hpp"
#include "stages/job/verdict/job_tables.hpp"
#include "stages/job/verdict/job_verdict.hpp"

namespace ada::cli {
namespace {

constexpr std::size_t most_listed = 20;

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
  if (!job.skipped.empty())
    text += wrapped(printable(fmt::format("no dump in: {}", listed(job.skipped))), "", "  ");
  return text;
}

std::string job_headline_text(const JobVerdict& verdict) {
  return styled(wrapped(printable(verdict.headline)), "1");
}

std::string job_remarks_text(const JobVerdict& verdict) {
  std::string text;
  for (const std::string& remark : verdict.remarks) text += wrapped(printable(remark), "  * ", "    ");
  return text;
}

std::string job_table_text(const Table& table, std::size_t top) {
  return table.rows.empty() ? "" : '\n' + table_text(table.for_people(), top);
}

std::string job_name_text(const Job& job) {
  return job.name.empty() ? "" : styled(wrapped(printable(fmt::format("== {} ==", job.name))), "1");
}

// Each table of the straggler's that bears on its cause.
bool is_to_the_point(const Table& table, const Job& job) {
  if (!job.bottleneck.straggler || !job.diagnosis) return false;
  const Straggler::Cause cause = job.bottleneck.straggler->cause;
  if (table.key == "free") return cause == Straggler::Cause::free;
  if (table.key == "computing")
    return cause == Straggler::Cause::computing && !job.diagnosis->kernels.has_shapes;
  if (table.key == "kernels")
    return cause == Straggler::Cause::computing && job.diagnosis->kernels.has_shapes;
  return job.diagnosis->kind != Diagnosis::Kind::heavy_stage;
}

std::string lateness_text(const Job& job, const Lateness& lateness, std::size_t top) {
  const Table stages = stages_table(lateness);
  std::string text = job_table_text(stages, stages.rows.size()) +
                     job_table_text(late_ranks_table(lateness, job.bottleneck), top);
  for (const Table& table : straggler_tables(job)) {
    if (is_to_the_point(table, job)) text += job_table_text(table, top);
  }
  return text + job_table_text(waited_for_table(lateness), top) + job_table_text(links_table(lateness), top);
}

// A line for each, as far as they fit on a screen.
std::string rank_lines_text(const Job& job, std::size_t top) {
  constexpr std::size_t screenful = 32;
  Table table = job.lateness && job.is_judged_by_lateness() ? late_ranks_table(*job.lateness, job.bottleneck)
                                                            : ranks_table(job);
  if (table.all_rows) table.all_rows([&](const Table::Cells& row) { table.rows.push_back(row); });
  table.title.clear();
  return job_table_text(table, std::max(top, screenful));
}

std::string busiest_text(const Job& job, std::size_t top) {
  if (!job.straggler()) return {};
  return '\n' + wrapped(printable(fmt::format("Straggler: {}", rank_title(job.ranks[job.busiest])))) +
         wrapped(printable(fmt::format(
             "On the {}, from the median, {}, to the straggler:", job.is_about_device ? "device" : "host",
             rank_title(job.ranks[job.median])))) +
         comparison_text(job.difference, top);
}

}  // namespace

void warn_about_job(const Job& job) {
  if (job.shards > 1 && !job.missing_shards.empty()) {
    print_warning(fmt::format("missing or unfinished: shard{} {} of {} (counted from 0)",
                              job.missing_shards.size() > 1 ? "s" : "", listed(job.missing_shards),
                              job.shards));
  }
  for (const auto& [name, shard, reason] :
       std::span(job.missing).first(std::min(job.missing.size(), most_listed))) {
    print_warning(fmt::format("missing: {}{}", name.empty() ? "" : name + ": ", reason));
  }
  if (job.missing.size() > most_listed)
    print_warning(fmt::format("missing: {} more, which --json lists", job.missing.size() - most_listed));
  for (const std::string& warning : job.warnings) print_warning(warning);
}

std::string job_text(const Job& job, std::size_t top) {
  if (job.ranks.size() == 1 && !job.is_judged_by_lateness())
    return job.name.empty() ? job_counts_text(job)
                            : job_name_text(job) + wrapped(printable(verdict_of(job).headline));
  const JobVerdict verdict = verdict_of(job);
  const bool is_by_lateness = job.lateness && job.is_judged_by_lateness();
  return job_name_text(job) + job_headline_text(verdict) + job_remarks_text(verdict) +
         (is_by_lateness ? lateness_text(job, *job.lateness, top) : busiest_text(job, top)) + '\n' +
         job_counts_text(job);
}

std::string job_closing_text(const Job& job, std::size_t top) {
  const JobVerdict verdict = verdict_of(job);
  std::string text = job_name_text(job) + job_headline_text(verdict) + job_remarks_text(verdict);
  if (!job.lateness || job.ranks.size() == 1) return text;
  const Table stages = stages_table(*job.lateness);
  return text + rank_lines_text(job, top) + job_table_text(stages, stages.rows.size());
}

}  // namespace ada::cli
