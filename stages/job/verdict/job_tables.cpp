#include "stages/job/verdict/job_tables.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <iterator>
#include <numeric>
#include <utility>

namespace ada {
namespace {

using Unit = Table::Unit;

// The largest first. The column holds integers.
void sort_by_column(Table& table, std::size_t column) {
  std::ranges::stable_sort(table.rows, std::greater<>(),
                           [&](const Table::Cells& row) { return std::get<std::int64_t>(row[column]); });
}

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

// The ranks end a step together, so a shorter first step began later.
std::vector<Nanos> late_starts_of(const Lateness& job) {
  std::vector<Nanos> longest(job.steps.size());
  for (const Lateness::Rank& rank : job.ranks) {
    for (std::size_t step = 0; step < longest.size(); ++step)
      longest[step] = std::max(longest[step], rank.steps[step].span);
  }
  std::vector<Nanos> delays;
  delays.reserve(job.ranks.size());
  for (const Lateness::Rank& rank : job.ranks) {
    const auto first = std::ranges::find_if(rank.steps, &Lateness::Step::is_captured);
    delays.push_back(first == rank.steps.end()
                         ? 0
                         : longest[static_cast<std::size_t>(first - rank.steps.begin())] - first->span);
  }
  return delays;
}

Table kernels_table(const KernelDifference& difference, const std::string& before, const std::string& after) {
  Table table{.key = "kernels",
              .title = "The kernels that make the difference",
              .columns = {{"type", "type", Unit::text},
                          {"input_shapes", "input shapes", Unit::text},
                          {"calls_before", "", Unit::count},
                          {"calls_after", "", Unit::count},
                          {"before_us", before, Unit::time},
                          {"after_us", after, Unit::time},
                          {"change_us", "difference", Unit::time}}};
  for (const auto& [type, shapes, usual, own] : difference.changes)
    table.rows.push_back({type, shapes, usual.count, own.count, usual.time, own.time, own.time - usual.time});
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

Table late_ranks_table(const Lateness& job, const std::vector<RankDelay>& delays) {
  Table table{.key = "late_ranks",
              .title = "Ranks",
              .columns = {{"rank", "rank", Unit::count},
                          {"late_us", "late", Unit::time},
                          {"own_lateness_us", "its own", Unit::time},
                          {"waited_us", "waited", Unit::time},
                          {"computing_us", "computing", Unit::time},
                          {"communication_us", "communication", Unit::time},
                          {"free_us", "free", Unit::time},
                          {"stage", "", Unit::count},
                          {"exchange_us", "", Unit::time},
                          {"late_start_us", "", Unit::time},
                          {"delay_us", "caused delay", Unit::time},
                          {"stall_us", "", Unit::time}}};
  const std::vector<Nanos> late_starts = late_starts_of(job);
  for (std::size_t i = 0; const Lateness::Rank& rank : job.ranks) {
    const Table::Cell stage = rank.stage ? Table::Cell(*rank.stage) : Table::Cell();
    table.rows.push_back({rank.rank, rank.late, delays[i].own_lateness, rank.waited, rank.time.computing,
                          rank.time.communication, rank.time.free, stage, rank.time.exchange, late_starts[i],
                          delays[i].delay, rank.time.stall});
    ++i;
  }
  for (const std::size_t column : {1U, 2U, 10U}) sort_by_column(table, column);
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
  if (!job.lateness || !job.late_rank) return {};
  const Lateness& lateness = *job.lateness;
  const Straggler& straggler = *job.late_rank;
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
          kernels_table(job.kernel_difference, name(straggler.reference), name(straggler.example)),
          changes_table("free", "Idle time, by source line and cause", job.free_difference,
                        name(straggler.reference), name(straggler.example))};
}

Table stages_table(const Lateness& job) {
  Table table{.key = "stages",
              .title = "Pipeline stages, as means over their ranks",
              .columns = {{"stage", "stage", Unit::count},
                          {"ranks", "ranks", Unit::text},
                          {"computing_us", "computing", Unit::time},
                          {"bubble_us", "bubble", Unit::time},
                          {"free_us", "free", Unit::time}}};
  for (const auto& [number, ranks, time, bubble, waiting] : job.stages())
    table.rows.push_back({number, ranges_text(job.numbers_of(ranks)), time.computing, bubble, time.free});
  return table;
}

Table stalls_table(const Lateness& job) {
  Table table{.key = "stalls",
              .title = "Stalls",
              .columns = {{"rank", "rank", Unit::count},
                          {"iteration", "iteration", Unit::count},
                          {"duration_us", "duration", Unit::time},
                          {"call", "host call", Unit::text},
                          {"next_kernel", "next kernel", Unit::text}}};
  const auto text = [](const std::string& name) { return name.empty() ? Table::Cell() : name; };
  for (const JobStall& stall : job.stalls)
    table.rows.push_back({stall.rank, stall.iteration ? Table::Cell(*stall.iteration) : Table::Cell(),
                          stall.duration, text(stall.call), text(stall.next_kernel)});
  return table;
}

Table breakdown_table(const Lateness& job, const std::vector<RankDelay>& delays, bool by_stage) {
  Table table{.key = "breakdown",
              .title = by_stage ? "Time by pipeline stage (mean of its ranks)" : "Time by rank",
              .columns = {{"name", by_stage ? "stage" : "rank", Unit::text},
                          {"computing_us", "computing", Unit::time},
                          {"exchange_us", "exchanges", Unit::time},
                          {"bubble_us", "bubble", Unit::time},
                          {"waiting_us", "waiting", Unit::time},
                          {"communication_us", "other comm.", Unit::time},
                          {"idle_us", "idle", Unit::time},
                          {"stall_us", "stalls", Unit::time}}};
  const auto add_row = [&](std::string name, const TimeSplit& time, Nanos bubble, Nanos waiting) {
    bubble = std::min(bubble, time.communication);
    waiting = std::clamp(waiting, bubble, time.communication);
    table.rows.push_back({std::move(name), time.own_computing(), time.computing - time.own_computing(),
                          bubble, waiting - bubble, time.communication - waiting, time.idle(),
                          time.free - time.idle()});
  };
  if (by_stage) {
    for (const Lateness::Stage& stage : job.stages())
      add_row(fmt::format("{} ({})", stage.number, ranks_text(job.numbers_of(stage.ranks))), stage.time,
              stage.bubble, stage.waiting);
    return table;
  }
  std::vector<std::size_t> order(job.ranks.size());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::stable_sort(order, std::greater<>(), [&](std::size_t rank) {
    return std::pair(saturating_add(delays[rank].delay, job.ranks[rank].time.stall),
                     delays[rank].own_lateness);
  });
  for (const std::size_t index : order) {
    const Lateness::Rank& rank = job.ranks[index];
    add_row(std::to_string(rank.rank), rank.time, rank.stage ? rank.bubble : 0, rank.waiting());
  }
  return table;
}

Table waited_for_table(const Lateness& job) {
  Table table{.key = "waited_for",
              .title = "Whom the ranks waited for",
              .columns = {{"rank", "rank", Unit::text},
                          {"group", "group", Unit::text},
                          {"wait_us", "wait", Unit::time},
                          {"wait_of_all_us", "by all", Unit::time},
                          {"captured", "captured", Unit::text}}};
  for (const Lateness::Awaited& one : job.waited_for) {
    table.rows.push_back({fmt::format("{}{}", one.member.is_global ? "" : "member ", one.member.rank),
                          job.groups.title(one.group), one.wait,
                          saturating_add(one.wait_of_all, one.wait_at_start),
                          one.is_captured ? "yes" : "no"});
  }
  return table;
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

}  // namespace ada
