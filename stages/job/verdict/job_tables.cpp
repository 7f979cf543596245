#include "stages/job/verdict/job_tables.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <iterator>
#include <utility>

#include "stages/job/excess.hpp"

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

}  // namespace

Table late_ranks_table(const Lateness& job, const Bottleneck& bottleneck) {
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
                          {"late_start_us", "", Unit::time}}};
  const std::vector<Nanos> late_starts = late_starts_of(job);
  std::vector<Nanos> own = own_lateness(job);
  if (bottleneck.straggler)
    own[bottleneck.straggler->rank] = bottleneck.straggler->own_lateness;  // that of a slow link too
  for (std::size_t i = 0; const Lateness::Rank& rank : job.ranks) {
    const Table::Cell stage = rank.stage ? Table::Cell(*rank.stage) : Table::Cell();
    table.rows.push_back({rank.rank, rank.late, own[i], rank.waited, rank.time.computing,
                          rank.time.communication, rank.time.free, stage, rank.time.exchange,
                          late_starts[i]});
    ++i;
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
  if (!job.lateness || !job.bottleneck.straggler) return {};
  const Lateness& lateness = *job.lateness;
  const Straggler& straggler = *job.bottleneck.straggler;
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
          kernels_table(job.diagnosis ? job.diagnosis->kernels : KernelDifference(),
                        name(straggler.reference), name(straggler.example)),
          changes_table("free", "Free time, by source line and cause", job.free_difference,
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
  for (const auto& [number, ranks, time, bubble] : job.stages())
    table.rows.push_back({number, ranges_text(job.numbers_of(ranks)), time.computing, bubble, time.free});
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
                          job.groups.title(one.group), one.wait, one.wait_of_all,
                          one.is_captured ? "yes" : "no"});
  }
  return table;
}

}  // namespace ada
