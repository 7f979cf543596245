#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <functional>
#include <set>

#include "core/text/text.hpp"
#include "stages/job/verdict/job_verdict.hpp"

namespace ada {
namespace {

// In the order of RankFault.
constexpr std::array<std::string_view, 6> fault_reasons{
    "a slow card", "a slow host", "a slow link", "more work", "a heavy stage", "too little evidence"};

std::string stall_place_text(const JobStall& stall) {
  return fmt::format("on rank {}{}{}{}{}", stall.rank,
                     stall.ranks > 1 ? fmt::format(" and {}", counted(stall.ranks - 1, "other rank")) : "",
                     stall.iteration ? fmt::format(" in iteration {}", *stall.iteration) : "",
                     stall.call.empty() ? "" : ", during " + stall.call,
                     stall.next_kernel.empty() ? "" : ", before " + stall.next_kernel);
}

JobCause stalls_cause(const Job& job, const Lateness& lateness) {
  const std::vector<JobStall>& stalls = lateness.stalls;
  std::set<std::int64_t> ranks;
  Nanos total = 0;
  for (const JobStall& stall : stalls) {
    ranks.insert(stall.rank);
    total = saturating_add(total, stall.duration);
  }
  JobCause cause{.kind = "stalls",
                 .ranks = {ranks.begin(), ranks.end()},
                 .cost = total,
                 .saving = total,
                 .delay = total};
  const JobStall& longest = stalls.front();
  const std::string share = fmt::format("{} of {}", duration_text(total), duration_text(job.median_wall()));
  cause.culprit = ranks_text(cause.ranks);
  cause.reason = fmt::format("{}{}", stalls.size() == OwnStall::most ? "at least " : "",
                             counted(std::ssize(stalls), "stall"));
  cause.text =
      stalls.size() == 1
          ? fmt::format("A stall holds the job up: it took {}. It was {}.", share, stall_place_text(longest))
          : fmt::format("Stalls hold the job up: {} on {} took {}. The longest ({}) was {}.", cause.reason,
                        cause.culprit, share, duration_text(longest.duration), stall_place_text(longest));
  const auto own = std::ranges::find_if(lateness.findings, [&](const JobFinding& finding) {
    return finding.is_of_stalls() && std::ranges::binary_search(finding.ranks, longest.rank);
  });
  cause.action = own != lateness.findings.end()
                     ? own->action
                     : fmt::format("Find out what the host of rank {} does during its stall", longest.rank);
  return cause;
}

// "It computed for 31 ms against 22 ms on rank 3, most of all in MatMul (+9 ms). "
std::string difference_text(const Job& job, const Straggler& straggler) {
  const TimeSplit& own = straggler.time;
  const TimeSplit& usual = straggler.reference_time;
  const std::int64_t reference = job.ranks[straggler.reference].rank;
  if (straggler.cause == Straggler::Cause::late_start)
    return fmt::format("Its first task came about {} after that of rank {}. ",
                       duration_text(usual.span - own.span), reference);
  if (straggler.cause == Straggler::Cause::free)
    return fmt::format("Its device was idle for {} against {} on rank {}. ", duration_text(own.idle()),
                       duration_text(usual.idle()), reference);
  if (straggler.cause != Straggler::Cause::computing) return {};
  const Change* largest = largest_along(job.computing_difference, 1);
  return fmt::format(
      "It computed{} for {} against {} on rank {}{}. ", own.exchange > 0 ? " outside exchanges" : "",
      duration_text(own.own_computing()), duration_text(usual.own_computing()), reference,
      largest == nullptr
          ? ""
          : fmt::format(", most of all in {} (+{})", largest->name, duration_text(largest->delta())));
}

void blame_stage(const Lateness& job, const Straggler& straggler, const Diagnosis& diagnosis,
                 JobCause& cause) {
  const std::vector<Lateness::Stage> stages = job.stages();
  const auto stage_of = [&](std::size_t rank) -> const Lateness::Stage& {
    return *std::ranges::find(stages, job.ranks[rank].stage.value_or(stages.front().number),
                              &Lateness::Stage::number);
  };
  const Lateness::Stage& heavy = stage_of(straggler.rank);
  const Lateness::Stage& usual = stage_of(straggler.reference);
  cause.culprit = fmt::format("stage {}", heavy.number);
  cause.ranks = job.numbers_of(heavy.ranks);
  cause.cost = heavy.time.own_computing() - usual.time.own_computing();
  cause.saving = std::max<Nanos>(0, straggler.stage_extra);
  cause.text =
      fmt::format("The pipeline is unbalanced: stage {} ({}) computes for {} against {} on stage {}.{}{}",
                  heavy.number, ranks_text(cause.ranks), duration_text(heavy.time.own_computing()),
                  duration_text(usual.time.own_computing()), usual.number,
                  diagnosis.evidence.empty() ? "" : " ", diagnosis.evidence);
}

JobCause straggler_cause(const Job& job, const Lateness& lateness, const Straggler& straggler) {
  const Lateness::Rank& rank = lateness.ranks[straggler.rank];
  const Diagnosis& diagnosis = job.diagnosis;
  const Nanos late = std::max(straggler.delay, rank.late - rank.time.stall);
  JobCause cause{.kind = "straggler",
                 .action = diagnosis.action,
                 .diagnosis = diagnosis.fault,
                 .reason = std::string(fault_reasons[static_cast<std::size_t>(diagnosis.fault)]),
                 .cost = late};
  const std::string evidence = difference_text(job, straggler) + diagnosis.evidence;
  if (diagnosis.action.empty()) {
    cause.text = fmt::format("There is too little evidence to blame a captured rank. Rank {} was {} late. {}",
                             rank.rank, duration_text(late), evidence);
    return cause;
  }
  cause.delay = straggler.delay;
  if (diagnosis.fault == RankFault::heavy_stage && rank.stage) {
    blame_stage(lateness, straggler, diagnosis, cause);
    return cause;
  }
  cause.culprit = fmt::format("rank {}", rank.rank);
  cause.ranks = {rank.rank};
  cause.saving = std::max(straggler.extra_work, straggler.delay);
  const std::vector<std::int64_t> others = lateness.numbers_of(straggler.nearly_as_late);
  const bool is_all_own = straggler.delay >= late - (late / 10);
  cause.text = fmt::format(
      "Rank {} holds the job up: it was {} late{}. {}{}", rank.rank, duration_text(late),
      is_all_own ? "" : fmt::format(", and caused {} of that itself", duration_text(straggler.delay)),
      evidence,
      others.empty() ? "" : fmt::format(" Nearly as much delay comes from {}.", ranks_text(others)));
  return cause;
}

JobCause link_cause(const Lateness& job, const RankLink& link) {
  const auto end = [](const Member& member) {
    return fmt::format("{}{}", member.is_global ? "" : "member ", member.rank);
  };
  const std::string ends = fmt::format("from {} to {}", job.groups.member_text(link.from, link.group),
                                       job.groups.member_text(link.to, link.group));
  JobCause cause{
      .kind = "link",
      .text = fmt::format(
          "The {} link {} is slow: it moved {:.3g} GB/s, and similar links move {:.3g} GB/s. That cost {}.",
          link.transport, ends, link.bandwidth(), link.usual.value_or(0), duration_text(link.cost())),
      .action = fmt::format("Check the {} link {}: its ports, its cable and its error counters",
                            link.transport, ends),
      .diagnosis = RankFault::slow_link,
      .culprit = fmt::format("link {} to {}", end(link.from), end(link.to)),
      .reason = "a slow link",
      .cost = link.cost(),
      .saving = 0,
      .delay = link.cost()};
  for (const RankLink& one : job.links) cause.saving = saturating_add(*cause.saving, one.cost());
  if (!link.from.is_global || !link.to.is_global) return cause;
  cause.ranks = {link.from.rank, link.to.rank};
  if (const std::vector<std::int64_t> suspects = suspect_ends_of(job.links); suspects.size() == 1) {
    cause.text += fmt::format(" Rank {} has other slow links too.", suspects.front());
    cause.action = fmt::format("Check the {} ports of rank {}", link.transport, suspects.front());
  }
  return cause;
}

JobCause uncaptured_cause(const Lateness& job, const Lateness::Awaited& awaited) {
  const std::string member = job.groups.member_text(awaited.member, awaited.group);
  return {
      .kind = "uncaptured",
      .text = fmt::format("The captured ranks waited at least {} for {}, which was not captured.",
                          duration_text(awaited.wait_of_all), member),
      // In a ring, a rank waits only for its neighbour.
      .action = fmt::format("Profile {} too. If it also waits, profile the rank that it waits for", member),
      .culprit = member,
      .ranks = awaited.member.is_global ? std::vector{awaited.member.rank} : std::vector<std::int64_t>(),
      .reason = "not captured",
      .cost = awaited.wait_of_all,
      .saving = awaited.wait_of_all,
      .delay = awaited.wait_of_all};
}

}  // namespace

std::vector<JobCause> causes_of(const Job& job, const Lateness& lateness) {
  std::vector<JobCause> causes;
  if (!lateness.stalls.empty()) causes.push_back(stalls_cause(job, lateness));
  if (job.late_rank && job.late_rank->cause != Straggler::Cause::link)
    causes.push_back(straggler_cause(job, lateness, *job.late_rank));
  if (!lateness.links.empty() && lateness.links.front().cost() > lateness.noise)
    causes.push_back(link_cause(lateness, lateness.links.front()));
  if (const Lateness::Awaited* awaited = lateness.longest_uncaptured(&Lateness::Awaited::wait_of_all))
    causes.push_back(uncaptured_cause(lateness, *awaited));
  for (JobCause& cause : causes) {
    if (cause.saving) cause.saving = std::min(*cause.saving, job.median_wall());
  }
  std::ranges::stable_sort(causes, std::greater<>(), &JobCause::delay);
  return causes;
}

}  // namespace ada
