#include "stages/job/job_tables.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <map>
#include <utility>

namespace ada {
namespace {

using Unit = Table::Unit;

// The largest first. The column holds integers.
void sort_by_column(Table& table, std::size_t column) {
  std::ranges::stable_sort(table.rows, std::greater<>(),
                           [&](const Table::Cells& row) { return std::get<std::int64_t>(row[column]); });
}

Table::Cell step_cell(const std::string& step) { return step.empty() ? Table::Cell() : step; }

Table group_delays(std::string key, std::string title, const Lateness& job,
                   const std::vector<Lateness::InGroup>& delays, bool names_ranks) {
  Table table{.key = std::move(key),
              .title = std::move(title),
              .columns = {{"group", "", Unit::text},
                          {"title", "group", Unit::text},
                          {"rank", names_ranks ? "rank" : "", Unit::count},
                          {"late_us", "late", Unit::time},
                          {"waited_us", "waited", Unit::time}}};
  for (const Lateness::InGroup& one : delays) {
    if (!one.is_matched) continue;
    table.rows.push_back({job.groups[one.group].id, job.groups.title(one.group), job.ranks[one.rank].rank,
                          one.late, one.waited});
  }
  sort_by_column(table, 3);
  return table;
}

// `ranks` has one for each step.
Table step_delays(std::string key, std::string title, const Lateness& job,
                  const std::vector<std::size_t>& ranks, bool names_ranks) {
  Table table{.key = std::move(key),
              .title = std::move(title),
              .columns = {{"step", "step", Unit::text},
                          {"rank", names_ranks ? "rank" : "", Unit::count},
                          {"late_us", "late", Unit::time},
                          {"waited_us", "waited", Unit::time}}};
  for (std::size_t step = 0; step < job.steps.size(); ++step) {
    const Lateness::Rank& rank = job.ranks[ranks[step]];
    if (const Delay& delay = rank.steps[step].delay; delay.late > 0 && !job.steps[step].empty())
      table.rows.push_back({job.steps[step], rank.rank, delay.late, delay.waited});
  }
  sort_by_column(table, 2);
  return table;
}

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

Table late_ranks_table(const Lateness& job, const Holdup& holdup) {
  Table table{.key = "late_ranks",
              .title = "Ranks",
              .columns = {{"rank", "rank", Unit::count},
                          {"late_us", "late", Unit::time},
                          {"own_lateness_us", "its own", Unit::time},
                          {"waited_us", "waited", Unit::time},
                          {"computing_us", "computing", Unit::time},
                          {"communication_us", "communication", Unit::time},
                          {"free_us", "free", Unit::time}}};
  std::vector<Nanos> own = own_lateness(job);
  if (holdup.straggler)
    own[holdup.straggler->rank] = holdup.straggler->own_lateness;  // that of a slow link too
  for (std::size_t i = 0; const Lateness::Rank& rank : job.ranks) {
    table.rows.push_back({rank.rank, rank.late, own[i++], rank.waited, rank.time.computing,
                          rank.time.communication, rank.time.free});
  }
  sort_by_column(table, 1);
  sort_by_column(table, 2);
  return table;
}

Table late_in_groups_table(const Lateness& job) {
  std::vector<Lateness::InGroup> latest;
  for (const Lateness::InGroup& one : job.in_groups) {
    if (latest.empty() || latest.back().group != one.group) latest.push_back(one);
    if (one.late > latest.back().late) latest.back() = one;
  }
  return group_delays("late_in_groups", "The latest rank of each group", job, latest, true);
}

Table late_in_steps_table(const Lateness& job) {
  std::vector<std::size_t> latest;
  for (std::size_t step = 0; step < job.steps.size(); ++step) {
    const auto late = [step](const Lateness::Rank& rank) { return rank.steps[step].delay.late; };
    latest.push_back(
        static_cast<std::size_t>(std::ranges::max_element(job.ranks, {}, late) - job.ranks.begin()));
  }
  return step_delays("late_in_steps", "The latest rank of each step", job, latest, true);
}

std::vector<Table> straggler_tables(const Job& job) {
  if (!job.lateness || !job.holdup.straggler) return {};
  const Lateness& lateness = *job.lateness;
  const Straggler& straggler = *job.holdup.straggler;
  const auto name = [&](std::size_t rank) { return fmt::format("rank {}", job.ranks[rank].rank); };
  std::vector<Lateness::InGroup> own;
  std::ranges::copy_if(lateness.in_groups, std::back_inserter(own), [&](const Lateness::InGroup& one) {
    return one.rank == straggler.rank && one.late > 0;
  });
  return {group_delays("groups", fmt::format("Groups in which {} was late", name(straggler.rank)), lateness,
                       own, false),
          step_delays("steps", fmt::format("Steps in which {} was late", name(straggler.rank)), lateness,
                      std::vector(lateness.steps.size(), straggler.rank), false),
          changes_table("computing", "Computing, by op type", job.computing_difference,
                        name(straggler.reference), name(straggler.example)),
          changes_table("free", "Free time, by source line and cause", job.free_difference,
                        name(straggler.reference), name(straggler.example))};
}

Table waited_for_table(const Lateness& job) {
  Table table{.key = "waited_for",
              .title = "Whom the ranks waited for",
              .columns = {{"rank", "rank", Unit::text},
                          {"group", "group", Unit::text},
                          {"wait_us", "wait", Unit::time},
                          {"captured", "captured", Unit::text}}};
  for (const Lateness::Awaited& one : job.waited_for) {
    table.rows.push_back({fmt::format("{}{}", one.member.is_global ? "" : "member ", one.member.rank),
                          job.groups.title(one.group), one.wait, one.is_captured ? "yes" : "no"});
  }
  return table;
}

Table rank_steps_table(const Lateness& job) {
  return {.key = "rank_steps",
          .columns = {{"rank", "", Unit::count, "rank"},
                      {"step", "", Unit::text, "step"},
                      {"computing_us", "", Unit::time, "computing(us)"},
                      {"transfer_us", "", Unit::time, "transfer(us)"},
                      {"waiting_us", "", Unit::time, "waiting(us)"},
                      {"free_us", "", Unit::time, "free(us)"},
                      {"late_us", "", Unit::time, "late(us)"},
                      {"waited_us", "", Unit::time, "waited(us)"}},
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
              .columns = {{"from", "from", Unit::count, "from"},
                          {"to", "to", Unit::count, "to"},
                          {"group", "", Unit::text, "group"},
                          {"transport", "transport", Unit::text, "transport"},
                          {"bytes", "moved", Unit::bytes, "bytes"},
                          {"time_us", "", Unit::time, "time(us)"},
                          {"bandwidth_gb_s", "GB/s", Unit::number, "bandwidth(GB/s)"},
                          {"usual_gb_s", "usual", Unit::number, "usual(GB/s)"},
                          {"cost_us", "cost", Unit::time, "cost(us)"}},
              .all_rows = [&job](const Table::RowHandler& handle) {
                for (const RankLink& link : job.links) handle(link_cells(job, link));
              }};
  for (const RankLink& link : job.links) {
    if (link.is_slow() && table.rows.size() < most_rows) table.rows.push_back(link_cells(job, link));
  }
  return table;
}

Table changes_table(std::string key, std::string title, const std::vector<NamedChange>& changes,
                    const std::string& before, const std::string& after) {
  Table table{.key = std::move(key),
              .title = std::move(title),
              .columns = {{"name", "name", Unit::text},
                          {"before_us", before, Unit::time},
                          {"after_us", after, Unit::time},
                          {"change_us", "difference", Unit::time}}};
  for (const NamedChange& change : changes)
    table.rows.push_back({change.name, change.before, change.after, change.delta()});
  return table;
}

}  // namespace ada
