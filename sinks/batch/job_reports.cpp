#include "sinks/batch/job_reports.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <map>
#include <utility>

#include "sinks/output/report_files.hpp"
#include "sinks/tables/ops_csv.hpp"
#include "sinks/tables/summary_csv.hpp"
#include "sinks/tables/table_csv.hpp"
#include "stages/job/verdict/job_tables.hpp"

namespace ada {
namespace {

std::string job_summary_csv(const Job& job) {
  std::vector<EventTotal> events;
  std::map<std::string_view, std::size_t> places;
  for (const std::string& event : job.events) {
    places[event] = events.size();
    events.push_back({event});
  }
  for (const auto& [key, entry] : job.ops.entries()) {
    const auto place = places.find(key.second);
    if (place == places.end()) continue;
    EventTotal& sum = events[place->second];
    sum.count = saturating_add(sum.count, entry.count);
    sum.total = saturating_add(sum.total, entry.total);
  }
  return summary_csv(events, job.whole_events);
}

void write_ops(const Job& job, StagedFile& file) {
  std::string text = csv_header(ops_columns(), exact_csv());
  for (const JobOp* op : by_self_time(job.ops)) {
    const auto& [key, entry] = *op;
    text += ops_csv_row(key.first, key.second, entry.phase, entry, entry.sketch);
    if (text.size() > (64 << 10)) file.write(std::exchange(text, {}));
  }
  file.write(text);
}

void write_table(const Table& table, StagedFile& file, const CsvStyle& style = vendor_csv()) {
  write_csv(table, [&](std::string_view text) { file.write(text); }, style);
}

}  // namespace

void JobReports::add(const Job& job, bool is_last) {
  constexpr std::size_t most_on_page = 32;  // the latest
  ++jobs_;
  if (on_page_.size() == most_on_page) on_page_.erase(on_page_.begin());
  on_page_.push_back(job_on_page(job));
  if (!is_last && job.ranks.size() == 1) return;  // its own reports say all
  const std::string stem = is_last ? "job" : fmt::format("job{}", jobs_);
  ReportFiles files(receipt_);
  files.open(stem + "_summary.csv").write(job_summary_csv(job));
  write_ops(job, files.open(stem + "_ops.csv"));
  write_table(ranks_table(job), files.open(stem + "_ranks.csv"), exact_csv());
  if (job.lateness) {
    write_table(rank_steps_table(*job.lateness), files.open(stem + "_steps.csv"));
    write_table(links_table(*job.lateness), files.open(stem + "_links.csv"));
  }
  if (is_last) files.open(job_page_name).write(page_of_jobs(on_page_));
  files.commit();
  names_.insert(names_.end(), files.names().begin(), files.names().end());
}

std::vector<const JobOp*> by_self_time(const OpTable& ops) {
  std::vector<const JobOp*> order;
  order.reserve(ops.entries().size());
  for (const JobOp& op : ops.entries()) order.push_back(&op);
  std::ranges::stable_sort(order, std::greater<>(), [](const JobOp* op) { return op->second.self; });
  return order;
}

}  // namespace ada
