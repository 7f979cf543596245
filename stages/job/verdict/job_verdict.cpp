#include "stages/job/verdict/job_verdict.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <utility>

#include "core/model/limits.hpp"
#include "core/text/text.hpp"
#include "stages/job/verdict/straggler_text.hpp"

namespace ada {
namespace {

// Beside Diagnosis::kind_names.
constexpr std::array<std::string_view, 6> diagnosis_reasons{
    "a slow card", "a slow host", "a slow link", "more work", "a heavy stage", "too little evidence"};

class LatenessText {
 public:
  LatenessText(const Job& job, const Lateness& lateness)
      : job_(job), lateness_(lateness), bottleneck_(job.bottleneck) {}

  [[nodiscard]] JobVerdict verdict() const {
    using Kind = Bottleneck::Kind;
    JobVerdict verdict = bottleneck_.kind == Kind::none ? nobody_verdict() : JobVerdict();
    std::vector<std::string> remarks;
    const auto say = [&](Kind kind, JobVerdict cause) {
      if (kind != bottleneck_.kind) remarks.push_back(cause.headline);
      remarks.insert(remarks.end(), cause.remarks.begin(), cause.remarks.end());
      if (kind == bottleneck_.kind) verdict = std::move(cause);
    };
    if (bottleneck_.straggler) {
      say(Kind::straggler,
          straggler_verdict(job_, lateness_, *bottleneck_.straggler, job_.diagnosis.value_or(Diagnosis()),
                            bottleneck_.kind == Kind::straggler));
    }
    if (bottleneck_.link) say(Kind::link, link_verdict(*bottleneck_.link));
    if (bottleneck_.uncaptured) say(Kind::uncaptured, uncaptured_verdict(*bottleneck_.uncaptured));
    if (verdict.saving) {
      const Nanos wall = job_.median_wall();
      verdict.saving = std::min(*verdict.saving, wall);
      remarks.insert(remarks.begin(),
                     fmt::format("A balanced job would save at most {}, or {} of its {}.",
                                 duration_text(*verdict.saving),
                                 percent_text(fraction(*verdict.saving, wall)), duration_text(wall)));
    }
    if (verdict.diagnosis) verdict.reason = diagnosis_reasons[static_cast<std::size_t>(*verdict.diagnosis)];
    add_stage_remark(verdict, remarks);
    add_evidence_remarks(remarks);
    verdict.remarks = std::move(remarks);
    return verdict;
  }

 private:
  [[nodiscard]] std::string member_phrase(const Member& member, Groups::Id group) const {
    return member.is_global
               ? fmt::format("rank {}", member.rank)
               : fmt::format("member {} of group {}", member.rank, lateness_.groups.title(group));
  }

  // Those that share no communication op with another.
  [[nodiscard]] std::vector<std::int64_t> unmatched_ranks() const {
    std::vector<std::int64_t> ranks;
    for (const Lateness::Rank& rank : lateness_.ranks) {
      if (!rank.is_matched) ranks.push_back(rank.rank);
    }
    return ranks;
  }

  [[nodiscard]] JobVerdict nobody_verdict() const {
    const auto cannot_tell = [](const std::string& reason) {
      return JobVerdict{.headline = fmt::format(
                            "The captures cannot tell which rank is late: {}. Capture the same steps on "
                            "ranks that share a group.",
                            reason),
                        .diagnosis = Diagnosis::Kind::unsure};
    };
    if (lateness_.unmatched == lateness_.collectives)
      return cannot_tell("no communication op matches one on another captured rank");
    if (lateness_.is_mostly_unmatched())
      return cannot_tell("most communication ops match none on another captured rank");
    if (const std::vector<std::int64_t> ranks = unmatched_ranks(); !ranks.empty())
      return cannot_tell(
          fmt::format("no communication op of {} matches one on another rank", ranks_text(ranks)));

    const auto& latest = *std::ranges::max_element(lateness_.ranks, {}, &Lateness::Rank::late);
    const std::string noise =
        fmt::format("{}, which is {} of the wall time", duration_text(bottleneck_.noise),
                    percent_text(fraction(bottleneck_.noise, job_.median_wall())));
    if (latest.late == 0) return {"No rank stands out: none was late."};
    if (latest.late <= bottleneck_.noise) {
      return {fmt::format("No rank stands out: the latest, rank {}, was {} late. Lateness counts from {}.",
                          latest.rank, duration_text(latest.late), noise)};
    }
    return {fmt::format(
        "No rank stands out: rank {} was the latest, by {}, but the ranks wait for each other in turn. "
        "None caused more lateness than {}.",
        latest.rank, duration_text(latest.late), noise)};
  }

  [[nodiscard]] JobVerdict link_verdict(const RankLink& link) const {
    JobVerdict verdict{
        .headline = link_sentence(link), .diagnosis = Diagnosis::Kind::slow_link, .cost = link.cost()};
    const auto end = [](const Member& member) {
      return fmt::format("{}{}", member.is_global ? "" : "member ", member.rank);
    };
    verdict.culprit = fmt::format("link {} to {}", end(link.from), end(link.to));
    if (link.from.is_global && link.to.is_global) verdict.ranks = {link.from.rank, link.to.rank};
    verdict.saving = 0;
    for (const RankLink& one : lateness_.links) verdict.saving = saturating_add(*verdict.saving, one.cost());
    return verdict;
  }

  [[nodiscard]] std::string link_sentence(const RankLink& link) const {
    return fmt::format(
        "The {} link from {} to {} is slow: it moved {:.3g} GB/s where links like it move {:.3g}, which cost "
        "{}{}.",
        link.transport, member_phrase(link.from, link.group), member_phrase(link.to, link.group),
        link.bandwidth(), link.usual.value_or(0), duration_text(link.cost()),
        bottleneck_.link_end
            ? fmt::format("; check rank {}, which has other slow links too", bottleneck_.link_end->rank)
            : "");
  }

  [[nodiscard]] JobVerdict uncaptured_verdict(const Lateness::Awaited& awaited) const {
    const std::string member = member_phrase(awaited.member, awaited.group);
    return {
        .headline = fmt::format(
            "The captured ranks waited at least {} for {}, which was not captured: profile it next.",
            duration_text(awaited.wait_of_all), member),
        .remarks =
            {"In a ring, a rank waits only for its neighbour, which may itself be waiting for another."},
        .culprit = member,
        .ranks = awaited.member.is_global ? std::vector{awaited.member.rank} : std::vector<std::int64_t>(),
        .reason = "not captured",
        .cost = awaited.wait_of_all};
  }

  // Where the stages differ, but the headline is about something else.
  void add_stage_remark(const JobVerdict& verdict, std::vector<std::string>& remarks) const {
    const bool is_said = job_.diagnosis && job_.diagnosis->kind == Diagnosis::Kind::heavy_stage;
    const std::vector<Lateness::Stage> stages = lateness_.stages();
    if (is_said || stages.empty() || imbalance_of(lateness_) <= bottleneck_.noise) return;
    const auto computing = [](const Lateness::Stage& stage) { return stage.time.own_computing(); };
    const auto [light, heavy] = std::ranges::minmax_element(stages, {}, computing);
    const auto is_blamed = [&](std::size_t rank) {
      return std::ranges::count(verdict.ranks, lateness_.ranks[rank].rank) > 0;
    };
    if (computing(*heavy) - computing(*light) <= bottleneck_.noise ||
        std::ranges::any_of(heavy->ranks, is_blamed))
      return;
    remarks.push_back(fmt::format("The stages differ: stage {} computes for {}, and stage {} for {}.",
                                  heavy->number, duration_text(computing(*heavy)), light->number,
                                  duration_text(computing(*light))));
  }

  void add_evidence_remarks(std::vector<std::string>& remarks) const {
    const auto exchange = [](const Lateness::Rank& rank) { return rank.time.exchange; };
    if (const auto& rank = *std::ranges::max_element(lateness_.ranks, {}, exchange);
        exchange(rank) > bottleneck_.noise) {
      remarks.push_back(
          fmt::format("Computing includes exchanges, kernels that wait for other ranks: {} of {} on rank {}, "
                      "which has the most.",
                      duration_text(exchange(rank)), duration_text(rank.time.computing), rank.rank));
    }
    if (lateness_.ignores_steps)
      remarks.emplace_back("Only some ranks have steps, so the captures are compared as wholes.");
    if (lateness_.has_uneven_cuts())
      remarks.emplace_back(
          "The captures begin or end at different ops, so the ranks are compared in those that all have.");
    if (lateness_.unmatched > 0 && lateness_.unmatched < lateness_.collectives) {
      remarks.push_back(fmt::format("{} of {} matched none on another captured rank.", lateness_.unmatched,
                                    counted(lateness_.collectives, "communication op")));
    }
  }

  const Job& job_;
  const Lateness& lateness_;
  const Bottleneck& bottleneck_;
};

std::string busiest_sentence(const Job& job) {
  if (job.lacks_collectives) {
    return "No rank can be called late: an earlier ada-pa stored this batch without its collectives. Run the "
           "batch again with --resume, then merge again.";
  }
  const RankLoad& busiest = job.ranks[job.busiest];
  const RankLoad& median = job.ranks[job.median];
  const std::string_view side = job.is_about_device ? "device" : "host";
  if (!job.straggler()) {
    return fmt::format(
        "No rank stands out: the busiest, rank {}, has {} of {} busy time, {} above the median. Among these "
        "ranks, it would take {}.",
        busiest.rank, duration_text(busiest.busy), side, percent_text(job.excess(busiest).value_or(0)),
        percent_text(job.excess_beyond_noise()));
  }
  std::string text =
      fmt::format("Rank {} is the straggler: its {} was busy for {} against {} on rank {}", busiest.rank,
                  side, duration_text(busiest.busy), duration_text(median.busy), median.rank);
  const auto largest = std::ranges::find_if(job.difference.changes, [&](const OpChange& change) {
    return change.delta() > 0 && (!job.is_about_device || change.phase == Phase::compute);
  });
  if (largest != job.difference.changes.end()) {
    text += fmt::format(", most of all in {}{} (+{})",
                        job.is_about_device ? "" : spoken_name(largest->detail) + " of ",
                        spoken_name(largest->name), duration_text(largest->delta()));
  }
  return text + '.';
}

JobVerdict busiest_verdict(const Job& job) {
  if (job.ranks.size() == 1 && !job.name.empty()) {
    return {fmt::format("It is one capture, with nothing to compare: its device was busy for {} of {}.",
                        duration_text(job.ranks.front().busy), duration_text(job.ranks.front().wall))};
  }
  JobVerdict verdict{busiest_sentence(job)};
  if (job.lateness)
    verdict.remarks = {"The captures hold no communication, so ranks are compared by computing."};
  if (!job.straggler()) return verdict;
  const RankLoad& busiest = job.ranks[job.busiest];
  verdict.culprit = fmt::format("rank {}", busiest.rank);
  verdict.ranks = {busiest.rank};
  verdict.reason = job.is_about_device ? "the busiest device" : "the busiest host";
  verdict.cost = busiest.busy - job.ranks[job.median].busy;
  return verdict;
}

}  // namespace

std::vector<std::int64_t> uncaptured_ranks(const Lateness& job) {
  std::vector<std::int64_t> ranks;
  const auto size = std::min(job.world_size.value_or(0), static_cast<std::int64_t>(limits::job_ranks.most));
  for (std::int64_t rank = 0; rank < size; ++rank) {
    if (!job.find({rank})) ranks.push_back(rank);
  }
  return ranks;
}

JobVerdict verdict_of(const Job& job) {
  if (!job.lateness) return busiest_verdict(job);
  JobVerdict verdict =
      job.is_judged_by_lateness() ? LatenessText(job, *job.lateness).verdict() : busiest_verdict(job);
  if (const std::vector<std::int64_t> ranks = uncaptured_ranks(*job.lateness); !ranks.empty()) {
    verdict.remarks.push_back(fmt::format("The job has {}, and there is no {}capture of {}.",
                                          counted(job.lateness->world_size.value_or(0), "rank"),
                                          job.missing.empty() ? "" : "converted ", ranks_text(ranks)));
  }
  return verdict;
}

}  // namespace ada
