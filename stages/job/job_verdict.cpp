#include "stages/job/job_verdict.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "core/model/limits.hpp"
#include "core/text/text.hpp"

namespace ada {
namespace {

std::string ranks_phrase(const std::vector<std::int64_t>& ranks) {
  return fmt::format("rank{} {}", ranks.size() == 1 ? "" : "s", ranges_text(ranks));
}

class Narrator {
 public:
  Narrator(const Job& job, const Lateness& lateness) : job_(job), lateness_(lateness), holdup_(job.holdup) {}

  [[nodiscard]] JobVerdict verdict() const {
    JobVerdict verdict;
    const auto say = [&](Holdup::Kind kind, std::string sentence) {
      (holdup_.kind == kind ? verdict.headline : verdict.remarks.emplace_back()) = std::move(sentence);
    };
    if (holdup_.kind == Holdup::Kind::none) verdict.headline = nobody_sentence();
    if (holdup_.straggler) say(Holdup::Kind::straggler, straggler_sentence(*holdup_.straggler));
    if (holdup_.link) say(Holdup::Kind::link, link_sentence(*holdup_.link));
    if (holdup_.uncaptured) {
      say(Holdup::Kind::uncaptured, uncaptured_sentence(*holdup_.uncaptured));
      verdict.remarks.emplace_back(
          "In a ring, a rank waits only for its neighbour, which may itself be waiting for another.");
    }
    if (lateness_.unmatched > 0 && lateness_.unmatched < lateness_.collectives) {
      verdict.remarks.push_back(fmt::format("{} of {} matched none on another captured rank.",
                                            lateness_.unmatched,
                                            counted(lateness_.collectives, "communication op")));
    }
    return verdict;
  }

 private:
  [[nodiscard]] std::int64_t number(std::size_t place) const { return lateness_.ranks[place].rank; }

  [[nodiscard]] std::string member_phrase(const Member& member, Groups::Id group) const {
    return member.is_global
               ? fmt::format("rank {}", member.rank)
               : fmt::format("member {} of group {}", member.rank, lateness_.groups.title(group));
  }

  [[nodiscard]] std::string nobody_sentence() const {
    if (lateness_.unmatched == lateness_.collectives) {
      return "No rank can be called late: no communication op matches one on another captured rank. Capture "
             "the same steps on ranks that share a group.";
    }
    const auto& latest = *std::ranges::max_element(lateness_.ranks, {}, &Lateness::Rank::late);
    const std::string noise = fmt::format("2% of the wall time ({})", duration_text(holdup_.noise));
    if (latest.late <= holdup_.noise) {
      return fmt::format("No rank stands out: the latest, rank {}, was {} late, which is within {}.",
                         latest.rank, duration_text(latest.late), noise);
    }
    return fmt::format(
        "No rank stands out: rank {} was the latest, by {}, but it spent as long in communication as its "
        "peers, to within {}, so the ranks wait for each other in turn.",
        latest.rank, duration_text(latest.late), noise);
  }

  // ", most of all in MatMul (+12 ms)"
  [[nodiscard]] std::string largest_phrase(const Straggler& straggler, std::string_view preposition,
                                           const std::vector<NamedChange>& changes) const {
    if (changes.empty() || changes.front().delta() <= 0) return {};
    return fmt::format(
        ", most of all {} {} (+{}{})", preposition, changes.front().name,
        duration_text(changes.front().delta()),
        straggler.example == straggler.rank ? "" : fmt::format(" on rank {}", number(straggler.example)));
  }

  [[nodiscard]] std::string cause_phrase(const Straggler& straggler) const {
    const auto against = [&](Nanos TimeSplit::* part) {
      return fmt::format("{} against {} on rank {}", duration_text(straggler.time.*part),
                         duration_text(straggler.reference_time.*part), number(straggler.reference));
    };
    switch (straggler.cause) {
      case Straggler::Cause::computing:
        return fmt::format(", as it computed for {}{}", against(&TimeSplit::computing),
                           largest_phrase(straggler, "in", job_.computing_difference));
      case Straggler::Cause::free:
        return fmt::format(", as its host left the device free for {}{}", against(&TimeSplit::free),
                           largest_phrase(straggler, "at", job_.free_difference));
      case Straggler::Cause::late_start:
        return fmt::format(
            ", as its first task came about {} after that of rank {}; look at what its host does before "
            "that, such as loading data or starting the profiler",
            duration_text(straggler.reference_time.span - straggler.time.span), number(straggler.reference));
      case Straggler::Cause::link:
      case Straggler::Cause::unknown:
        break;
    }
    return "; its capture does not show why";
  }

  [[nodiscard]] std::string straggler_sentence(const Straggler& straggler) const {
    const Nanos late = lateness_.ranks[straggler.rank].late;
    if (straggler.cause == Straggler::Cause::link) {
      return fmt::format("Rank {}, at one end of a slow link, was {} late.", number(straggler.rank),
                         duration_text(late));
    }
    const bool is_all_own = straggler.own_lateness >= late - (late / 10);
    const std::string detail = fmt::format(
        "was {} late{}{}.", duration_text(late),
        is_all_own ? "" : fmt::format(" ({} of that its own doing)", duration_text(straggler.own_lateness)),
        cause_phrase(straggler));
    std::vector<std::int64_t> others;
    others.reserve(straggler.nearly_as_late.size());
    for (const std::size_t rank : straggler.nearly_as_late) others.push_back(number(rank));
    std::ranges::sort(others);
    const std::string company =
        others.empty() ? "" : fmt::format(", and {} nearly as much", ranks_phrase(others));
    if (holdup_.kind != Holdup::Kind::straggler) {
      return fmt::format("Of the captured ranks, rank {} holds the others up{}: it {}",
                         number(straggler.rank), company, detail);
    }
    return fmt::format("Rank {} holds the job up{}: it {}", number(straggler.rank), company, detail);
  }

  [[nodiscard]] std::string link_sentence(const RankLink& link) const {
    return fmt::format(
        "The {} link from {} to {} is slow: it moved {:.3g} GB/s where links like it move {:.3g}, which cost "
        "{}{}.",
        link.transport, member_phrase(link.from, link.group), member_phrase(link.to, link.group),
        link.bandwidth(), link.usual.value_or(0), duration_text(link.cost()),
        holdup_.link_end
            ? fmt::format("; check rank {}, which has other slow links too", holdup_.link_end->rank)
            : "");
  }

  [[nodiscard]] std::string uncaptured_sentence(const Lateness::Awaited& awaited) const {
    return fmt::format(
        "The captured ranks waited at least {} for {}, which was not captured: profile it next.",
        duration_text(awaited.wait_of_all), member_phrase(awaited.member, awaited.group));
  }

  const Job& job_;
  const Lateness& lateness_;
  const Holdup& holdup_;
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
        "No rank stands out: the busiest, rank {}, has {} of {} busy time, {} above the median.",
        busiest.rank, duration_text(busiest.busy), side, percent_text(job.excess(busiest).value_or(0)));
  }
  std::string text =
      fmt::format("Rank {} is the straggler: its {} was busy for {} against {} on rank {}", busiest.rank,
                  side, duration_text(busiest.busy), duration_text(median.busy), median.rank);
  const auto largest = std::ranges::find_if(job.difference.changes, [&](const Change& change) {
    return change.delta() > 0 && (!job.is_about_device || change.phase == Phase::compute);
  });
  if (largest != job.difference.changes.end()) {
    const auto& [op, event] = largest->key;
    text += fmt::format(", most of all in {}{} (+{})", job.is_about_device ? "" : spoken_name(event) + " of ",
                        spoken_name(op), duration_text(largest->delta()));
  }
  return text + '.';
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
  if (!job.lateness) return {busiest_sentence(job)};
  JobVerdict verdict =
      job.is_judged_by_lateness()
          ? Narrator(job, *job.lateness).verdict()
          : JobVerdict{busiest_sentence(job),
                       {"The captures hold no communication, so ranks are compared by computing."}};
  if (const std::vector<std::int64_t> ranks = uncaptured_ranks(*job.lateness); !ranks.empty()) {
    verdict.remarks.push_back(fmt::format("The job has {}, and there is no {}capture of {}.",
                                          counted(job.lateness->world_size.value_or(0), "rank"),
                                          job.missing.empty() ? "" : "converted ", ranks_phrase(ranks)));
  }
  return verdict;
}

}  // namespace ada
