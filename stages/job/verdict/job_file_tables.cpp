#include <fmt/format.h>
#include <fmt/ranges.h>

#include <optional>
#include <string>
#include <string_view>

#include "stages/job/verdict/job_tables.hpp"

// The tables that a merge writes whole, as files.
namespace ada {
namespace {

Table::Cell step_cell(const std::string& step) { return step.empty() ? Table::Cell() : step; }

Table::Cells link_cells(const Lateness& job, const RankLink& link) {
  const auto rank = [](const Member& end) { return end.is_global ? Table::Cell(end.rank) : Table::Cell(); };
  return {rank(link.from),
          rank(link.to),
          job.groups[link.group].id,
          link.transport,
          link.bytes,
          link.time,
          link.bandwidth(),
          link.usual ? Table::Cell(*link.usual) : Table::Cell(),
          link.cost()};
}

}  // namespace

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
    for (std::size_t place = 0; place < job.ranks.size(); ++place) {
      const RankLoad& rank = job.ranks[place];
      const std::optional<double> excess = job.excess(rank);
      Table::Cells row{rank.rank,     fmt::format("{}", fmt::join(rank.inputs, "; ")),
                       rank.dumps,    rank.spans,
                       rank.problems, rank.wall,
                       rank.busy,     rank.waiting,
                       rank.idle,     excess ? Table::Cell(*excess) : Table::Cell()};
      row.insert(row.end(), rank.phases.begin(), rank.phases.end());
      if (job.lateness)
        row.insert(row.end(), {job.lateness->ranks[place].late, job.lateness->ranks[place].waited});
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
                handle({rank.rank, step_cell(job.steps[i]), step.computing, step.transfer(), step.waiting(),
                        step.free, step.delay.late, step.delay.waited});
              }
            }
          }};
}

Table links_table(const Lateness& job) {
  constexpr std::size_t most_rows = 1000;
  Table table{.key = "slow_links",
              .title = "Slow links",
              .columns = {{"from", "from", Table::Unit::count, "from"},
                          {"to", "to", Table::Unit::count, "to"},
                          {"group", "", Table::Unit::text, "group"},
                          {"transport", "transport", Table::Unit::text, "transport"},
                          {"bytes", "moved", Table::Unit::bytes, "bytes"},
                          {"time_us", "", Table::Unit::time, "time(us)"},
                          {"bandwidth_gb_s", "GB/s", Table::Unit::number, "bandwidth(GB/s)"},
                          {"usual_gb_s", "usual", Table::Unit::number, "usual(GB/s)"},
                          {"cost_us", "cost", Table::Unit::time, "cost(us)"}},
              .all_rows = [&job](const Table::RowHandler& handle) {
                for (const RankLink& link : job.links) handle(link_cells(job, link));
              }};
  for (const RankLink& link : job.links) {
    if (link.is_slow() && table.rows.size() < most_rows) table.rows.push_back(link_cells(job, link));
  }
  return table;
}

}  // namespace ada
