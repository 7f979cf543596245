#include "stages/job/verdict/straggler_text.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <string>
#include <string_view>
#include <vector>

#include "core/text/text.hpp"
#include "stages/job/excess.hpp"

namespace ada {
namespace {

class StragglerText {
 public:
  StragglerText(const Job& job, const Lateness& lateness, const Straggler& straggler,
                const Diagnosis& diagnosis)
      : job_(job),
        lateness_(lateness),
        straggler_(straggler),
        diagnosis_(diagnosis),
        kernels_(diagnosis.kernels),
        rank_(lateness.ranks[straggler.rank]) {}

  [[nodiscard]] JobVerdict verdict(bool is_headline) const {
    JobVerdict verdict{.diagnosis = diagnosis_.kind,
                       .culprit = fmt::format("rank {}", rank_.rank),
                       .ranks = {rank_.rank},
                       .cost = rank_.late};
    if (diagnosis_.saving > 0) verdict.saving = diagnosis_.saving;
    if (diagnosis_.kind == Kind::heavy_stage && rank_.stage) {
      blame_stage(verdict);
    } else if (diagnosis_.kind == Kind::slow_link) {
      verdict.headline = fmt::format("Rank {}, at one end of a slow link, was {} late.", rank_.rank,
                                     duration_text(rank_.late));
    } else if (diagnosis_.kind == Kind::unsure && diagnosis_.doubt <= Doubt::noise) {
      verdict.headline = doubt_sentence(is_headline);
      verdict.culprit.clear();
      verdict.ranks.clear();
    } else {
      verdict.headline = fmt::format("{} {}", lateness_sentence(is_headline), diagnosis_sentence());
    }
    if (rank_.op_types == 0 && straggler_.example != straggler_.rank) {
      verdict.remarks.push_back(
          fmt::format("The capture of rank {} has no kernels, so those of rank {} stand in for them.",
                      rank_.rank, number(straggler_.example)));
    }
    return verdict;
  }

 private:
  using Kind = Diagnosis::Kind;
  using Doubt = Diagnosis::Doubt;

  [[nodiscard]] std::int64_t number(std::size_t place) const { return lateness_.ranks[place].rank; }

  // ", most of all in MatMul (+12 ms)"
  [[nodiscard]] std::string largest_phrase(std::string_view preposition,
                                           const std::vector<Change>& changes) const {
    if (changes.empty() || changes.front().delta() <= 0) return {};
    return fmt::format(
        ", most of all {} {} (+{}{})", preposition, changes.front().name,
        duration_text(changes.front().delta()),
        straggler_.example == straggler_.rank ? "" : fmt::format(" on rank {}", number(straggler_.example)));
  }

  [[nodiscard]] std::string cause_phrase() const {
    const TimeSplit& own = straggler_.time;
    const TimeSplit& usual = straggler_.reference_time;
    const auto against = [&](Nanos time, Nanos usual_time) {
      return fmt::format("{} against {} on rank {}", duration_text(time), duration_text(usual_time),
                         number(straggler_.reference));
    };
    switch (straggler_.cause) {
      case Straggler::Cause::computing:
        return fmt::format(", as it computed{} for {}{}", own.exchange > 0 ? " outside exchanges" : "",
                           against(own.own_computing(), usual.own_computing()),
                           largest_phrase("in", job_.computing_difference));
      case Straggler::Cause::free:
        return fmt::format(", as its host left the device free for {}{}", against(own.free, usual.free),
                           largest_phrase("at", job_.free_difference));
      case Straggler::Cause::late_start:
        return fmt::format(", as its first task came about {} after that of rank {}",
                           duration_text(usual.span - own.span), number(straggler_.reference));
      case Straggler::Cause::link:
      case Straggler::Cause::unknown:
        break;
    }
    return {};
  }

  [[nodiscard]] std::string lateness_sentence(bool is_headline) const {
    const bool is_all_own = straggler_.own_lateness >= rank_.late - (rank_.late / 10);
    const std::vector<std::int64_t> others = lateness_.numbers_of(straggler_.nearly_as_late);
    return fmt::format(
        "{} {} holds the {} up{}: it was {} late{}{}.", is_headline ? "Rank" : "Of the captured ranks, rank",
        rank_.rank, is_headline ? "job" : "others",
        others.empty() ? "" : fmt::format(", and {} nearly as much", ranks_text(others)),
        duration_text(rank_.late),
        is_all_own ? "" : fmt::format(" ({} of that its own doing)", duration_text(straggler_.own_lateness)),
        cause_phrase());
  }

  [[nodiscard]] std::string doubt_sentence(bool is_headline) const {
    const std::string opening = fmt::format(
        "{}: rank {} was {} late",
        is_headline ? "There is too little evidence to blame a rank" : "No captured rank can be blamed",
        rank_.rank, duration_text(rank_.late));
    if (diagnosis_.doubt == Doubt::first_collective) {
      return fmt::format(
          "{}, but {} of that was at its first collective, and ranks start their profilers at different "
          "times. Profile more steps.",
          opening,
          rank_.late_at_start >= rank_.late - (rank_.late / 100) ? "all"
                                                                 : duration_text(rank_.late_at_start));
    }
    if (diagnosis_.doubt == Doubt::noise)
      return fmt::format("{}{}, but healthy ranks differ about as much.", opening, cause_phrase());
    if (straggler_.cause == Straggler::Cause::late_start)
      return fmt::format("{}{}; its profiler may only have started later. Profile more steps.", opening,
                         cause_phrase());
    return opening + ", but its capture does not show why.";
  }

  [[nodiscard]] std::string more_work_sentence() const {
    const Nanos most =
        std::max({kernels_.more_calls, kernels_.other_shapes, kernels_.more_data, kernels_.other_kernels});
    if (most == kernels_.more_data) {
      return fmt::format(
          "That points to more work, such as hotter experts or longer sequences, as the time of {} follows "
          "data that its shapes do not show.",
          kernels_.data_type);
    }
    if (most == kernels_.other_shapes)
      return "It has more work: its kernels have larger shapes, as with more tokens. Even out the batches.";
    if (most == kernels_.more_calls) return "It has more work: it calls the same kernels more often.";
    return fmt::format("It has more work: it runs kernels that rank {} does not.",
                       number(straggler_.reference));
  }

  [[nodiscard]] std::string diagnosis_sentence() const {
    switch (diagnosis_.kind) {
      case Kind::slow_card:
        return fmt::format(
            "Its card is slow: the same kernels on the same shapes take {} longer. Check its clock, its "
            "temperature and what else runs on it.",
            percent_text(kernels_.slowdown - 1));
      case Kind::slow_host:
        return job_.free_difference.empty() ? "Its host is slow; timelines of both ranks would show where."
                                            : "Its host is slow.";
      case Kind::more_work:
        return more_work_sentence();
      case Kind::heavy_stage:
        return fmt::format("It runs kernels that rank {} does not, as a heavier stage of a pipeline does.",
                           number(straggler_.reference));
      case Kind::slow_link:
      case Kind::unsure:
        break;
    }
    if (diagnosis_.doubt == Doubt::no_kernels)
      return "Without the kernels of both ranks, a slow card cannot be told from more work.";
    if (diagnosis_.doubt == Doubt::no_shapes)
      return "Without the kernels' shapes, a slow card cannot be told from more work.";
    return "The two share too few shapes to tell a slow card from harder work.";
  }

  // What the heavy stage has that the other lacks.
  [[nodiscard]] std::string stage_kernels_sentence() const {
    if (const auto& dimension = kernels_.dimension) {
      const double share = fraction(dimension->excess, kernels_.total());
      return fmt::format(" Kernels with {} in their shapes are {} of the difference.", dimension->size,
                         share > 0.97 ? "all" : percent_text(share));
    }
    if (kernels_.changes.empty()) return {};
    if (kernels_.more_calls > kernels_.total() / 2)
      return " It calls the same kernels more often, as with more layers.";
    const Change& largest = kernels_.changes.front();
    return fmt::format(" The largest difference is in {} (+{}).", largest.name,
                       duration_text(largest.delta()));
  }

  void blame_stage(JobVerdict& verdict) const {
    const std::vector<Lateness::Stage> stages = lateness_.stages();
    const auto stage_of = [&](const Lateness::Rank& rank) -> const Lateness::Stage& {
      return *std::ranges::find(stages, rank.stage.value_or(stages.front().number), &Lateness::Stage::number);
    };
    const Lateness::Stage& heavy = stage_of(rank_);
    const Lateness::Stage& usual = stage_of(lateness_.ranks[straggler_.reference]);
    verdict.culprit = fmt::format("stage {}", heavy.number);
    verdict.ranks = lateness_.numbers_of(heavy.ranks);
    verdict.cost = heavy.time.own_computing() - usual.time.own_computing();
    verdict.headline = fmt::format(
        "The pipeline is unbalanced{}: stage {} ({}) computes for {} against {} on stage {}.{} Give that "
        "stage less of the model.",
        kernels_.changes.empty() ? "" : ", which is no fault of a card", heavy.number,
        ranks_text(verdict.ranks), duration_text(heavy.time.own_computing()),
        duration_text(usual.time.own_computing()), usual.number, stage_kernels_sentence());

    const std::vector<Nanos> excess = excess_work(lateness_, Among::stage);
    const auto odd = static_cast<std::size_t>(std::ranges::max_element(excess) - excess.begin());
    if (excess[odd] > 2 * job_.bottleneck.noise) {
      verdict.remarks.push_back(
          fmt::format("Rank {} also computes or is free for {} longer than the median rank of its stage.",
                      number(odd), duration_text(excess[odd])));
    }
  }

  const Job& job_;
  const Lateness& lateness_;
  const Straggler& straggler_;
  const Diagnosis& diagnosis_;
  const KernelDifference& kernels_;
  const Lateness::Rank& rank_;
};

}  // namespace

JobVerdict straggler_verdict(const Job& job, const Lateness& lateness, const Straggler& straggler,
                             const Diagnosis& diagnosis, bool is_headline) {
  return StragglerText(job, lateness, straggler, diagnosis).verdict(is_headline);
}

}  // namespace ada
