#include "stages/job/verdict/job_verdict.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <functional>
#include <utility>

#include "core/text/text.hpp"

namespace ada {
namespace {

JobCause without_cause(const Lateness& job) {
  const auto cannot_tell = [](const std::string& reason) {
    return JobCause{
        .text = fmt::format("The captures cannot tell which rank is late: {}. Capture the same steps on "
                            "ranks that share a group.",
                            reason),
        .diagnosis = RankFault::unsure,
        .reason = "too little evidence"};
  };
  std::vector<std::int64_t> unmatched;
  for (const Lateness::Rank& rank : job.ranks) {
    if (!rank.is_matched) unmatched.push_back(rank.rank);
  }
  if (job.unmatched == job.collectives)
    return cannot_tell("no communication op matches one on another captured rank");
  if (job.unmatched > job.collectives / 2)
    return cannot_tell("most communication ops have no match on another captured rank");
  if (!unmatched.empty())
    return cannot_tell(
        fmt::format("no communication op of {} matches one on another rank", ranks_text(unmatched)));

  const Lateness::Rank& latest = *std::ranges::max_element(job.ranks, {}, &Lateness::Rank::late);
  if (latest.late == 0) return {.text = "No rank stands out: none was late."};
  return {.text = fmt::format("No rank stands out: {}none caused a delay of more than {}.",
                              latest.late > job.noise ? "the ranks wait for each other in turn, and " : "",
                              duration_text(job.noise))};
}

// Ranks and stages that a reader of the tables might expect the verdict to name.
void remark_on_others(const Job& job, const Lateness& lateness, JobVerdict& verdict) {
  std::vector<bool> is_named(job.ranks.size());
  if (job.late_rank) {
    is_named[job.late_rank->rank] = true;
    for (const std::size_t rank : job.late_rank->nearly_as_late) is_named[rank] = true;
  }
  std::vector<std::size_t> late_starters;
  std::vector<std::size_t> smaller;
  for (std::size_t rank = 0; rank < job.ranks.size() && job.late_rank && !job.diagnosis.action.empty();
       ++rank) {
    const RankDelay& own = job.delays[rank];
    if (is_named[rank]) continue;
    if (own.delay == 0 &&
        std::min(own.own_lateness, lateness.ranks[rank].late_at_start) > job.late_rank->delay)
      late_starters.push_back(rank);
    if (own.source == RankDelay::Source::work && own.delay > job.late_rank->delay / 2)
      smaller.push_back(rank);
  }
  if (!smaller.empty())
    verdict.remarks.push_back(
        fmt::format("Smaller delays come from {}.", ranks_text(lateness.numbers_of(smaller))));
  if (!late_starters.empty())
    verdict.remarks.push_back(
        fmt::format("Others were later still ({}), but only at their first collective. Their captures may "
                    "only have begun later.",
                    ranks_text(lateness.numbers_of(late_starters))));

  const auto heaviest = std::ranges::max_element(job.delays, {}, &RankDelay::stage_extra);
  const std::optional<std::int64_t> stage =
      lateness.ranks[static_cast<std::size_t>(heaviest - job.delays.begin())].stage;
  if (stage && heaviest->stage_extra > lateness.noise &&
      (!job.late_rank || lateness.ranks[job.late_rank->rank].stage != stage))
    verdict.remarks.push_back(
        fmt::format("The stages differ: stage {} computes for {} longer than the mean stage.", *stage,
                    duration_text(heaviest->stage_extra)));
  if (const Lateness::Awaited* awaited = lateness.longest_uncaptured(&Lateness::Awaited::wait_at_start))
    verdict.remarks.push_back(fmt::format(
        "The captured ranks waited {} for {}, which was not captured. That was in their first collective, so "
        "its profiler may only have started later.",
        duration_text(awaited->wait_at_start), lateness.groups.member_text(awaited->member, awaited->group)));
}

void remark_on_evidence(const Job& job, const Lateness& lateness, std::vector<std::string>& remarks) {
  if (job.late_rank && job.late_rank->example != job.late_rank->rank)
    remarks.push_back(
        fmt::format("The capture of rank {} has no kernels, so those of rank {} stand in for them.",
                    job.ranks[job.late_rank->rank].rank, job.ranks[job.late_rank->example].rank));
  for (const std::string& type : lateness.found_exchanges)
    remarks.push_back(
        fmt::format("{} counts as an exchange, a kernel that waits for other ranks. It is long on the "
                    "other ranks where one rank computes longer.",
                    type));
  if (lateness.ignores_steps)
    remarks.emplace_back("Only some ranks have steps, so whole captures are compared.");
  if (lateness.has_uneven_cuts())
    remarks.emplace_back(
        "The captures begin or end at different ops, so only the ops that all have are compared.");
  if (lateness.unmatched > 0 && lateness.unmatched < lateness.collectives)
    remarks.push_back(fmt::format("{} of {} have no match on another captured rank.", lateness.unmatched,
                                  counted(lateness.collectives, "communication op")));
}

// The job's own finding stands for the stalls of all ranks.
void add_rank_findings(const Job& job, const Lateness& lateness, JobVerdict& verdict) {
  const std::vector<Lateness::Stage> stages = lateness.stages();
  for (JobFinding finding : lateness.findings) {
    if (finding.is_of_stalls() && job.is_judged_by_lateness()) continue;
    const std::optional<std::int64_t> stage = lateness.ranks[lateness.find({finding.example}).value()].stage;
    std::vector<std::int64_t> others = finding.ranks;
    std::erase(others, finding.example);
    finding.text =
        fmt::format("Rank {}{}: {}{}", finding.example, stage ? fmt::format(" (stage {})", *stage) : "",
                    finding.text, others.empty() ? "" : fmt::format(" Also on {}.", ranks_text(others)));
    // The job knows the bubble better, as it has all stages and both ends of each send.
    const auto emptiest = std::ranges::max_element(stages, {}, &Lateness::Stage::bubble);
    if (finding.key == "pipeline_bubble" && emptiest != stages.end() && emptiest->bubble > 0) {
      finding.cost = finding.saving = emptiest->bubble;
      finding.text = fmt::format("Stage {} waits {} for other stages. That is the pipeline's bubble.",
                                 emptiest->number, duration_text(emptiest->bubble));
    }
    verdict.findings.push_back(std::move(finding));
  }
  std::ranges::stable_sort(verdict.findings, std::greater<>(), &JobFinding::saving);
}

JobVerdict lateness_verdict(const Job& job, const Lateness& lateness) {
  const std::vector<JobCause> causes = causes_of(job, lateness);
  JobVerdict verdict{causes.empty() ? without_cause(lateness) : causes.front()};
  for (const JobCause& cause : causes) {
    if (cause.action.empty()) continue;
    if (&cause != &causes.front()) verdict.remarks.push_back(cause.text);
    verdict.findings.push_back({std::string(cause.kind), cause.text, cause.action,
                                std::max(cause.cost, cause.saving).value_or(0), cause.saving.value_or(0),
                                cause.ranks});
  }
  remark_on_others(job, lateness, verdict);
  remark_on_evidence(job, lateness, verdict.remarks);
  return verdict;
}

JobCause busiest_cause(const Job& job) {
  const RankLoad& busiest = job.ranks[job.busiest];
  const RankLoad& median = job.ranks[job.median];
  const std::string_view side = job.is_about_device ? "device" : "host";
  if (!job.straggler())
    return {.text = fmt::format(
                "No rank stands out: the busiest, rank {}, has {} of {} busy time, {} above the median. "
                "A straggler would be {} above it.",
                busiest.rank, duration_text(busiest.busy), side,
                percent_text(job.excess(busiest).value_or(0)), percent_text(job.excess_beyond_noise()))};
  std::string text =
      fmt::format("Rank {} is the straggler: its {} was busy for {} against {} on rank {}", busiest.rank,
                  side, duration_text(busiest.busy), duration_text(median.busy), median.rank);
  const auto largest = std::ranges::find_if(job.difference.changes, [&](const OpChange& change) {
    return change.delta() > 0 && (!job.is_about_device || change.phase == Phase::compute);
  });
  if (largest != job.difference.changes.end())
    text += fmt::format(", most of all in {}{} (+{})",
                        job.is_about_device ? "" : spoken_name(largest->detail) + " of ",
                        spoken_name(largest->name), duration_text(largest->delta()));
  return {.kind = "straggler",
          .text = text + '.',
          .culprit = fmt::format("rank {}", busiest.rank),
          .ranks = {busiest.rank},
          .reason = fmt::format("the busiest {}", side),
          .cost = busiest.busy - median.busy};
}

JobVerdict busiest_verdict(const Job& job) {
  if (job.ranks.size() == 1 && !job.name.empty())
    return {
        {.text = fmt::format("It is one capture, with nothing to compare: its device was busy for {} of {}.",
                             duration_text(job.ranks.front().busy), duration_text(job.ranks.front().wall))}};
  if (job.lacks_collectives)
    return {{.text = "No rank can be called late: an earlier ada-pa stored this batch without its "
                     "collectives. Run the batch again with --resume, then merge again."}};
  JobVerdict verdict{busiest_cause(job)};
  if (!job.lateness) return verdict;
  if (job.lateness->collectives == 0) {
    verdict.remarks = {"The captures hold no communication, so ranks are compared by computing."};
    return verdict;
  }
  // The ranks communicate, so only a filter keeps them from being judged by lateness.
  const std::string refusal = fmt::format(
      "The captures cannot tell which rank holds the job up, because {} hides some of their tasks. Run "
      "without it.",
      job.filter);
  if (job.straggler()) {
    verdict.remarks = {refusal};
    verdict.text = fmt::format("Within {}: {}", job.filter, verdict.text);
    return verdict;
  }
  return {{.text = refusal, .diagnosis = RankFault::unsure, .reason = "a filter hides tasks"},
          {verdict.text}};
}

}  // namespace

JobVerdict verdict_of(const Job& job) {
  JobVerdict verdict = job.lateness && job.is_judged_by_lateness() ? lateness_verdict(job, *job.lateness)
                                                                   : busiest_verdict(job);
  if (job.lateness) add_rank_findings(job, *job.lateness, verdict);
  if (!job.filter.empty())
    verdict.remarks.push_back(fmt::format("The figures cover only what {} keeps.", job.filter));
  if (!job.unfiltered_ranks.empty())
    verdict.remarks.push_back(
        fmt::format("Left out: {}. Without kernels, a capture has only totals, which this filter cannot cut.",
                    ranks_text(job.unfiltered_ranks)));
  if (const std::vector<std::int64_t> ranks = job.uncaptured_ranks(); !ranks.empty())
    verdict.remarks.push_back(fmt::format("The job has {}, and there is no {}capture of {}.",
                                          counted(job.world_size(), "rank"),
                                          job.batch.missing.empty() ? "" : "converted ", ranks_text(ranks)));
  return verdict;
}

}  // namespace ada
