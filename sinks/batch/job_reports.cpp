#include "sinks/batch/job_reports.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <map>
#include <optional>
#include <string_view>
#include <utility>

#include "sinks/output/report_files.hpp"
#include "sinks/tables/ops_csv.hpp"
#include "sinks/tables/summary_csv.hpp"
#include "sinks/tables/table_csv.hpp"
#include "stages/job/verdict/job_tables.hpp"

namespace ada {
namespace {

Table job_summary_table(const Job& job) {
  std::vector<EventTotal> events;
  std::map<std::string_view, std::size_t> indexes;
  for (const std::string& event : job.events) {
    indexes[event] = events.size();
    events.push_back({event});
  }
  for (const auto& [key, entry] : job.ops.entries()) {
    const auto index = indexes.find(key.second);
    if (index == indexes.end()) continue;
    EventTotal& sum = events[index->second];
    sum.count = saturating_add(sum.count, entry.count);
    sum.total = saturating_add(sum.total, entry.total);
  }
  return event_table(events, job.whole_events);
}

Table job_ops_table(const Job& job) {
  return {.columns = ops_columns(), .all_rows = [&job](const Table::RowHandler& handle) {
            for (const JobOp* op : by_self_time(job.ops)) {
              const auto& [key, entry] = *op;
              handle(ops_cells(key.first, key.second, entry.phase, entry, entry.sketch));
            }
          }};
}

Table ranks_table(const Job& job) {
  Table table{.key = "ranks",
              .columns = {{"rank", "rank", Table::Unit::count, "rank"},
                          {"input", "input", Table::Unit::text, "input"},
                          {"dumps", "", Table::Unit::count, "dumps"},
                          {"spans", "", Table::Unit::count, "spans"},
                          {"problems", "", Table::Unit::count, "problems"},
                          {"wall_us", "wall", Table::Unit::time, "wall(us)"},
                          {"busy_us", "busy", Table::Unit::time, "busy(us)"},
                          {"waiting_us", "", Table::Unit::time, "waiting(us)"},
                          {"idle_us", "idle", Table::Unit::time, "idle(us)"},
                          {"above_median", "", Table::Unit::share, "above_median"}}};
  for (const std::string_view phase : phase_names)
    table.columns.push_back(
        {fmt::format("{}_us", phase), "", Table::Unit::time, fmt::format("{}(us)", phase)});
  if (job.lateness) {
    table.columns.push_back({"late_us", "", Table::Unit::time, "late(us)"});
    table.columns.push_back({"waited_us", "", Table::Unit::time, "waited(us)"});
  }
  table.all_rows = [&job](const Table::RowHandler& handle) {
    for (std::size_t index = 0; index < job.ranks.size(); ++index) {
      const RankLoad& rank = job.ranks[index];
      const std::optional<double> excess = job.excess(rank);
      Table::Cells row{rank.rank,     fmt::format("{}", fmt::join(rank.inputs, "; ")),
                       rank.dumps,    rank.spans,
                       rank.problems, rank.wall,
                       rank.busy,     rank.waiting,
                       rank.idle,     excess ? Table::Cell(*excess) : Table::Cell()};
      row.insert(row.end(), rank.phases.begin(), rank.phases.end());
      if (job.lateness)
        row.insert(row.end(), {job.lateness->ranks[index].late, job.lateness->ranks[index].waited});
      handle(row);
    }
  };
  return table;
}

Table rank_steps_table(const Lateness& job) {
  return {.key = "rank_steps",
          .columns = {{"rank", "", Table::Unit::count, "rank"},
                      {"step", "", Table::Unit::text, "step"},
                      {"computing_us", "", Table::Unit::time, "computing(us)"},
                      {"transfer_us", "", Table::Unit::time, "transfer(us)"},
                      {"waiting_us", "", Table::Unit::time, "waiting(us)"},
                      {"free_us", "", Table::Unit::time, "free(us)"},
                      {"late_us", "", Table::Unit::time, "late(us)"},
                      {"waited_us", "", Table::Unit::time, "waited(us)"}},
          .all_rows = [&job](const Table::RowHandler& handle) {
            for (const Lateness::Rank& rank : job.ranks) {
              for (std::size_t i = 0; i < job.steps.size(); ++i) {
                const Lateness::Step& step = rank.steps[i];
                if (!step.is_captured) continue;
                handle({rank.rank, job.steps[i].empty() ? Table::Cell() : job.steps[i], step.computing,
                        step.transfer(), step.waiting(), step.free, step.delay.late, step.delay.waited});
              }
            }
          }};
}

}  // namespace

void JobReports::add(const Job& job, bool is_last) {
  ++jobs_;
  page_.add(job_page_json(job));
  if (!is_last && job.ranks.size() == 1) return;  // its own reports say all
  const std::string stem = is_last ? "job" : fmt::format("job{}", jobs_);
  ReportFiles files(receipt_);
  write_csv(job_summary_table(job), files.open(stem + "_summary.csv"), exact_csv());
  write_csv(job_ops_table(job), files.open(stem + "_ops.csv"), exact_csv());
  write_csv(ranks_table(job), files.open(stem + "_ranks.csv"), exact_csv());
  if (job.lateness) {
    write_csv(rank_steps_table(*job.lateness), files.open(stem + "_steps.csv"));
    write_csv(links_table(*job.lateness), files.open(stem + "_links.csv"));
  }
  if (is_last) files.open(job_page_name).write(page_.html(job.batch.folder));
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
