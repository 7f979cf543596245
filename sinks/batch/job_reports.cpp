#include "sinks/batch/job_reports.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <utility>

#include "core/text/text.hpp"
#include "sinks/output/report_files.hpp"
#include "sinks/tables/ops_csv.hpp"
#include "sinks/tables/summary_csv.hpp"
#include "sinks/tables/table_csv.hpp"
#include "stages/job/job_tables.hpp"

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

std::string ranks_csv(const Job& job) {
  std::string text = fmt::format(
      "rank,input,dumps,spans,problems,wall(us),busy(us),waiting(us),idle(us),above_median,{}(us){}\r\n",
      fmt::join(phase_names, "(us),"), job.lateness ? ",late(us),waited(us)" : "");
  for (std::size_t place = 0; place < job.ranks.size(); ++place) {
    const RankLoad& rank = job.ranks[place];
    const std::optional<double> excess = job.excess(rank);
    text += fmt::format(
        "{},{},{},{},{},{},{},{},{},{}", rank.rank, csv_cell(fmt::format("{}", fmt::join(rank.inputs, "; "))),
        rank.dumps, rank.spans, rank.problems, micros_text(rank.wall), micros_text(rank.busy),
        micros_text(rank.waiting), micros_text(rank.idle), excess ? shortest_text(*excess) : "");
    for (const Nanos time : rank.phases) text.append(",").append(micros_text(time));
    if (job.lateness) {
      const Delay& delay = job.lateness->ranks[place];
      text += fmt::format(",{},{}", micros_text(delay.late), micros_text(delay.waited));
    }
    text += "\r\n";
  }
  return text;
}

void write_table(const Table& table, StagedFile& file) {
  write_csv(table, [&](std::string_view text) { file.write(text); });
}

}  // namespace

std::vector<std::string> write_job_reports(const Job& job, const std::filesystem::path& folder) {
  ReportFiles files(folder, "job", 0);
  files.open("job_summary.csv").write(job_summary_csv(job));
  write_ops(job, files.open("job_ops.csv"));
  files.open("job_ranks.csv").write(ranks_csv(job));
  if (job.lateness) {
    write_table(rank_steps_table(*job.lateness), files.open("job_steps.csv"));
    write_table(links_table(*job.lateness), files.open("job_links.csv"));
  }
  files.open("job_report.html").write(job_page(job));
  files.commit();
  return files.names();
}

std::vector<const JobOp*> by_self_time(const OpTable& ops) {
  std::vector<const JobOp*> order;
  order.reserve(ops.entries().size());
  for (const JobOp& op : ops.entries()) order.push_back(&op);
  std::ranges::stable_sort(order, std::greater<>(), [](const JobOp* op) { return op->second.self; });
  return order;
}

}  // namespace ada
