#include "stages/job/straggler.hpp"

#include <algorithm>
#include <map>
#include <set>
#include <span>
#include <tuple>

#include "stages/job/excess.hpp"

namespace ada {
namespace {

using RankPlaces = std::vector<std::size_t>;

Straggler::Cause cause_of(const TimeSplit& own, const TimeSplit& other, bool may_start_late) {
  using enum Straggler::Cause;
  const auto is_split = [](const TimeSplit& time) { return time.computing > 0 || time.free > 0; };
  if (is_split(own) != is_split(other)) return unknown;
  // The ranks end together, so the one with the shorter span began later.
  const auto [excess, cause] = std::max({std::pair(own.own_computing() - other.own_computing(), computing),
                                         {own.free - other.free, free},
                                         {may_start_late ? other.span - own.span : 0, late_start}});
  return excess > 0 ? cause : unknown;
}

std::optional<Member> shared_end(std::span<const RankLink> links) {
  const auto slow_peers = [&](const Member& end) {
    std::set<Member> peers;
    for (const RankLink& link : links) {
      if (link.is_slow() && (link.from == end || link.to == end)) peers.insert({link.from, link.to});
    }
    return end.is_global && peers.size() > 2;
  };
  const RankLink& worst = links.front();
  if (slow_peers(worst.from) == slow_peers(worst.to)) return std::nullopt;
  return slow_peers(worst.from) ? worst.from : worst.to;
}

class StragglerSearch {
 public:
  StragglerSearch(const Lateness& job, Nanos noise)
      : job_(job), noise_(noise), saved_(communication_saved(job)), work_(excess_work(job, Among::peers)) {}

  [[nodiscard]] std::optional<Straggler> find() const {
    std::optional<Straggler> found = latest(own_lateness(job_), work_, {});
    // A rank whose profiler began last also spends little time in communication, and must not hide a fault.
    const std::optional<Straggler> by_work =
        latest(as_lateness(work_, Among::peers), work_, {.goes_by_work = true});
    if (by_work &&
        (!found || found->cause == Straggler::Cause::late_start ||
         found->cause == Straggler::Cause::unknown || found->excess_work < by_work->excess_work / 2))
      found = by_work;

    // Nor must a heavy stage.
    const std::vector<Nanos> in_stage = excess_work(job_, Among::stage);
    std::optional<Straggler> odd = latest(as_lateness(in_stage, Among::stage), in_stage,
                                          {.goes_by_work = true, .is_within_stage = true});
    if (!odd || odd->excess_work < imbalance_of(job_) / 2) return found;
    if (!found || in_stage[found->rank] < odd->excess_work / 2) return odd;
    return explained({.rank = found->rank,
                      .own_lateness = found->own_lateness,
                      .nearly_as_late = std::move(found->nearly_as_late)},
                     in_stage, {.goes_by_work = true, .is_within_stage = true});
  }

  // A slow link does not shorten its ranks' communication, but it does make them late in their other groups.
  [[nodiscard]] std::optional<Straggler> late_end_of(const RankLink& link,
                                                     std::optional<Member> shared) const {
    std::optional<Straggler> straggler;
    for (const Member& end : {shared.value_or(link.from), shared.value_or(link.to)}) {
      const std::optional<std::size_t> rank = job_.find(end);
      if (rank && job_.ranks[*rank].late > (straggler ? job_.ranks[straggler->rank].late : noise_))
        straggler = {.rank = *rank, .own_lateness = std::min(job_.ranks[*rank].late, link.cost())};
    }
    if (!straggler) return std::nullopt;
    straggler = explained(*straggler, work_, {});
    straggler->cause = Straggler::Cause::link;
    return straggler;
  }

 private:
  struct Way {
    bool goes_by_work = false;
    bool is_within_stage = false;
  };

  // Work holds others up only as far as the rank was late. Free time at a capture's start may be the
  // profiler's.
  [[nodiscard]] std::vector<Nanos> as_lateness(std::vector<Nanos> work, Among among) const {
    const std::vector<Nanos> computing = excess_computing(job_, among);
    for (std::size_t place = 0; const Lateness::Rank& rank : job_.ranks) {
      work[place] = std::clamp<Nanos>(
          work[place], 0,
          std::clamp(std::max(computing[place], rank.late - rank.late_at_start), Nanos{0}, rank.late));
      ++place;
    }
    return work;
  }

  [[nodiscard]] std::optional<Straggler> latest(const std::vector<Nanos>& own, const std::vector<Nanos>& work,
                                                Way way) const {
    RankPlaces late;
    for (std::size_t rank = 0; rank < own.size(); ++rank) {
      if (own[rank] > noise_) late.push_back(rank);
    }
    if (late.empty()) return std::nullopt;
    std::ranges::stable_sort(late, std::greater<>(), [&](std::size_t rank) { return own[rank]; });
    Straggler straggler{.rank = late.front(), .own_lateness = own[late.front()]};
    const auto is_near = [](Nanos time, Nanos most) { return time >= most - (most / 10); };
    for (const std::size_t rank : std::span(late).subspan(1)) {
      // Most of a pipeline stage's lateness may be its place in the pipeline, which must not pass for a
      // fault.
      if (is_near(own[rank], straggler.own_lateness) ||
          (is_near(job_.ranks[rank].late, job_.ranks[straggler.rank].late) &&
           own[rank] >= straggler.own_lateness / 2))
        straggler.nearly_as_late.push_back(rank);
    }
    return explained(std::move(straggler), work, way);
  }

  // The median of the peers that are not late themselves. Pipeline stages run different ops, so it is one of
  // the same stage, or with the same op types, if there is any.
  [[nodiscard]] std::size_t reference_for(const Straggler& straggler) const {
    const Lateness::Rank& example = job_.ranks[straggler.example];
    std::map<std::tuple<bool, bool, bool, bool, bool, bool>, RankPlaces> by_fitness;
    for (std::size_t place = 0; place < job_.ranks.size(); ++place) {
      const Lateness::Rank& rank = job_.ranks[place];
      if (place == straggler.rank) continue;
      const bool is_punctual = straggler.is_within_stage || straggler.excess_work > noise_
                                   ? work_[place] <= work_[straggler.rank] - (straggler.excess_work / 2)
                                   : saved_[place] <= straggler.own_lateness / 2;
      by_fitness[{rank.peers == job_.ranks[straggler.rank].peers,
                  straggler.is_within_stage && rank.stage == example.stage, is_punctual,
                  rank.stage == example.stage, rank.op_types == example.op_types, rank.op_types != 0}]
          .push_back(place);
    }
    RankPlaces& best = by_fitness.rbegin()->second;
    std::ranges::stable_sort(best, {}, [&](std::size_t place) { return saved_[place]; });
    return best[(best.size() - 1) / 2];
  }

  [[nodiscard]] Straggler explained(Straggler straggler, const std::vector<Nanos>& work, Way way) const {
    const Lateness::Rank& rank = job_.ranks[straggler.rank];
    straggler.excess_work = work[straggler.rank];
    straggler.is_within_stage = way.is_within_stage;
    // A large excess is no noise, however much the ranks differ.
    straggler.is_within_spread = static_cast<double>(straggler.excess_work) < reach_of_noise(work) &&
                                 straggler.excess_work < rank.time.alone() / 8;
    straggler.example = straggler.rank;
    for (const std::size_t other : straggler.nearly_as_late) {
      if (job_.ranks[straggler.example].op_types == 0 && job_.ranks[other].op_types != 0 &&
          job_.ranks[other].stage == rank.stage)
        straggler.example = other;
    }
    straggler.reference = reference_for(straggler);
    for (std::size_t step = 0; step < job_.steps.size(); ++step) {
      const Lateness::Step& own = rank.steps[step];
      const Lateness::Step& other = job_.ranks[straggler.reference].steps[step];
      if (!own.is_captured || !other.is_captured) continue;
      straggler.time.add(own);
      straggler.reference_time.add(
          other.scaled(job_.is_cut_unevenly[step] ? fraction(own.span, other.span) : 1));
    }
    straggler.cause = cause_of(straggler.time, straggler.reference_time, !way.goes_by_work);
    return straggler;
  }

  const Lateness& job_;
  Nanos noise_;
  std::vector<Nanos> saved_;
  std::vector<Nanos> work_;
};

}  // namespace

Nanos imbalance_of(const Lateness& job) {
  const std::vector<Nanos> work = excess_computing(job, Among::peers);
  const std::vector<Lateness::Stage> stages = job.stages();
  if (stages.empty()) return 0;
  Nanos heaviest = -forever;
  Nanos mean = 0;
  for (const Lateness::Stage& stage : stages) {
    std::vector<Nanos> times;
    times.reserve(stage.ranks.size());
    for (const std::size_t rank : stage.ranks) times.push_back(work[rank]);
    const Nanos usual = lower_median(std::move(times));
    heaviest = std::max(heaviest, usual);
    mean += usual / std::ssize(stages);
  }
  return heaviest - mean;
}

Bottleneck find_bottleneck(const Lateness& job, Nanos median_wall) {
  // What only some ranks captured is not known to be like the rest.
  Bottleneck bottleneck{.noise =
                            (median_wall / 50) + scaled(median_wall, std::min(job.missing_share / 4, 0.03))};
  Nanos most = bottleneck.noise;
  const auto weigh = [&](Bottleneck::Kind kind, Nanos cost) {
    if (cost > most) std::tie(bottleneck.kind, most) = std::pair(kind, cost);
  };

  const StragglerSearch search(job, bottleneck.noise);
  bottleneck.straggler = search.find();
  // One that only began late is no match for a fault that the captures show.
  const bool has_fault = bottleneck.straggler && bottleneck.straggler->excess_work > bottleneck.noise;
  if (has_fault) weigh(Bottleneck::Kind::straggler, bottleneck.straggler->own_lateness);

  if (!job.links.empty() && job.links.front().cost() > bottleneck.noise) {
    const RankLink& link = bottleneck.link.emplace(job.links.front());
    bottleneck.link_end = shared_end(job.links);
    weigh(Bottleneck::Kind::link, link.cost());
    if (!has_fault) bottleneck.straggler = search.late_end_of(link, bottleneck.link_end);
  } else if (bottleneck.straggler) {
    weigh(Bottleneck::Kind::straggler, bottleneck.straggler->own_lateness);
  }

  for (const Lateness::Awaited& awaited : job.waited_for) {
    const Nanos to_beat = bottleneck.uncaptured ? bottleneck.uncaptured->wait_of_all : bottleneck.noise;
    if (!awaited.is_captured && awaited.wait_of_all > to_beat) bottleneck.uncaptured = awaited;
  }
  if (bottleneck.uncaptured) weigh(Bottleneck::Kind::uncaptured, bottleneck.uncaptured->wait_of_all);
  return bottleneck;
}

}  // namespace ada
