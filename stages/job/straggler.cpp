#include "stages/job/straggler.hpp"

#include <algorithm>
#include <cmath>
#include <map>
#include <numeric>
#include <span>
#include <tuple>
#include <utility>

namespace ada {
namespace {

// A rank with this share of the straggler's delay is named with it.
constexpr double nearly_as_late_share = 0.9;
// A rank with at most this share of it may serve as the typical peer.
constexpr double on_time_share = 0.5;
// Extra work beyond this share of a rank's time is never chance, however much the ranks differ.
constexpr double largest_chance_share = 0.125;
// Keeps sums and differences in range, whatever the stored state holds.
constexpr Nanos largest_excess = forever / 8;

using RankIndexes = std::vector<std::size_t>;
// A time of a step, of which more means that the rank is slower.
using StepMeasure = Nanos (*)(const TimeSplit&);

Nanos median_among(const RankIndexes& ranks, std::span<const Nanos> times) {
  std::vector<Nanos> chosen;
  chosen.reserve(ranks.size());
  for (const std::size_t rank : ranks) chosen.push_back(times[rank]);
  return lower_median(std::move(chosen));
}

// Where captures cover different stretches of a step, their times do not compare. Each time's share of the
// span does, and so does the waiting in the ops that all ranks have.
enum class UnevenSteps : std::uint8_t { by_share, by_waiting };

// Step by step, as ranks may have captured different steps.
void set_excess(const Lateness& job, const RankIndexes& peers, StepMeasure measure, UnevenSteps way,
                std::vector<Nanos>& excess) {
  for (std::size_t step = 0; step < job.steps.size(); ++step) {
    RankIndexes captured;
    std::vector<Nanos> spans;
    for (const std::size_t rank : peers) {
      if (!job.ranks[rank].steps[step].is_captured) continue;
      captured.push_back(rank);
      spans.push_back(job.ranks[rank].steps[step].span);
    }
    if (captured.empty()) continue;
    const Nanos usual_span = lower_median(std::move(spans));
    std::vector<Nanos> times;
    for (const std::size_t rank : captured) {
      const Lateness::Step& time = job.ranks[rank].steps[step];
      Nanos value = measure(time);
      if (job.is_cut_unevenly[step])
        value = way == UnevenSteps::by_waiting ? -saturating_add(time.waited_in_common, time.stall)
                                               : scaled(value, fraction(usual_span, time.span));
      times.push_back(std::clamp(value, -largest_excess, largest_excess));
    }
    const Nanos median = lower_median(times);
    for (std::size_t i = 0; i < times.size(); ++i)
      excess[captured[i]] =
          std::clamp(excess[captured[i]] + times[i] - median, -largest_excess, largest_excess);
  }
  const Nanos usual = median_among(peers, excess);
  for (const std::size_t rank : peers) excess[rank] -= usual;
}

// How far each rank is above the median of its peers, which are the ranks that groups connect it to.
std::vector<Nanos> excess_of(const Lateness& job, StepMeasure measure, bool needs_split = true) {
  std::map<std::size_t, RankIndexes> peer_sets;
  for (std::size_t index = 0; index < job.ranks.size(); ++index) {
    if (!needs_split || job.ranks[index].time.is_split()) peer_sets[job.ranks[index].peers].push_back(index);
  }
  const auto by = [&](UnevenSteps way) {
    std::vector<Nanos> excess(job.ranks.size());
    for (const auto& [key, peers] : peer_sets) set_excess(job, peers, measure, way, excess);
    return excess;
  };
  std::vector<Nanos> excess = by(UnevenSteps::by_share);
  if (!job.has_uneven_cuts()) return excess;
  // Each way has its own errors, so only what both show counts.
  std::ranges::transform(excess, by(UnevenSteps::by_waiting), excess.begin(), [](Nanos one, Nanos other) {
    return std::clamp<Nanos>(0, std::min(one, other), std::max(one, other));
  });
  return excess;
}

// A rank that is alone in its stage can only be compared with the whole job.
void compare_stages(const Lateness& job, std::span<const Nanos> work, std::span<const Nanos> computing,
                    std::vector<RankDelay>& delays) {
  const std::vector<Lateness::Stage> stages = job.stages();
  Nanos mean = 0;
  for (const Lateness::Stage& stage : stages)
    mean += median_among(stage.ranks, computing) / std::ssize(stages);
  for (const Lateness::Stage& stage : stages) {
    const Nanos usual_work = median_among(stage.ranks, work);
    const Nanos usual_computing = median_among(stage.ranks, computing);
    for (const std::size_t rank : stage.ranks) {
      delays[rank].stage_extra = usual_computing - mean;
      if (stage.ranks.size() == 1) continue;
      delays[rank].extra_work -= usual_work;
      delays[rank].extra_computing -= usual_computing;
    }
  }
}

// What ranks are ordered by.
Nanos weight_of(const RankDelay& rank, const RankDelay& straggler) {
  return straggler.delay > 0 ? rank.delay : rank.own_lateness;
}

// The median of the peers that are most like the straggler, and are not late themselves.
std::size_t reference_for(const Lateness& job, const std::vector<RankDelay>& delays,
                          const Straggler& straggler) {
  const Lateness::Rank& example = job.ranks[straggler.example];
  const bool wants_own_stage = straggler.source != RankDelay::Source::stage;
  std::map<std::array<bool, 6>, RankIndexes> by_fitness;
  for (std::size_t index = 0; index < job.ranks.size(); ++index) {
    const Lateness::Rank& rank = job.ranks[index];
    if (index == straggler.rank) continue;
    const bool is_on_time =
        weight_of(delays[index], straggler) <= scaled(weight_of(straggler, straggler), on_time_share);
    by_fitness[{rank.peers == job.ranks[straggler.rank].peers,
                (rank.stage == example.stage) == wants_own_stage, is_on_time, !rank.lost_records,
                rank.op_types == example.op_types, rank.op_types != 0}]
        .push_back(index);
  }
  RankIndexes& best = by_fitness.rbegin()->second;
  std::ranges::stable_sort(best, {}, [&](std::size_t index) { return delays[index].communication_saved; });
  return best[(best.size() - 1) / 2];
}

Straggler::Cause cause_of(const Straggler& straggler) {
  using enum Straggler::Cause;
  const TimeSplit& own = straggler.time;
  const TimeSplit& other = straggler.reference_time;
  if (straggler.source == RankDelay::Source::link) return link;
  if (own.is_split() != other.is_split()) return unknown;
  // The ranks end together, so the one with the shorter span began later.
  const auto [excess, cause] = std::max({std::pair(own.own_computing() - other.own_computing(), computing),
                                         {own.idle() - other.idle(), free},
                                         {straggler.delay == 0 ? other.span - own.span : 0, late_start}});
  return excess > 0 ? cause : unknown;
}

void compare_with_reference(const Lateness& job, const std::vector<RankDelay>& delays, Straggler& straggler) {
  const Lateness::Rank& rank = job.ranks[straggler.rank];
  straggler.example = straggler.rank;
  for (const std::size_t other : straggler.nearly_as_late) {
    if (job.ranks[straggler.example].op_types == 0 && job.ranks[other].op_types != 0 &&
        job.ranks[other].stage == rank.stage)
      straggler.example = other;
  }
  straggler.reference = reference_for(job, delays, straggler);
  for (std::size_t step = 0; step < job.steps.size(); ++step) {
    const Lateness::Step& own = rank.steps[step];
    const Lateness::Step& other = job.ranks[straggler.reference].steps[step];
    if (!own.is_captured || !other.is_captured) continue;
    straggler.time.add(own);
    straggler.reference_time.add(
        other.scaled(job.is_cut_unevenly[step] ? fraction(own.span, other.span) : 1));
  }
  straggler.cause = cause_of(straggler);
}

}  // namespace

std::vector<RankDelay> delays_of(const Lateness& job) {
  using Source = RankDelay::Source;
  const auto saved = excess_of(job, [](const TimeSplit& step) { return -step.with_peers(); }, false);
  const auto work = excess_of(job, [](const TimeSplit& step) { return step.alone(); });
  const auto computing = excess_of(job, [](const TimeSplit& step) { return step.own_computing(); });
  std::vector<RankDelay> delays(job.ranks.size());
  for (std::size_t index = 0; index < delays.size(); ++index)
    delays[index] = {
        .communication_saved = saved[index], .extra_work = work[index], .extra_computing = computing[index]};
  compare_stages(job, work, computing, delays);

  const std::vector<std::int64_t> link_ends = suspect_ends_of(job.links);
  for (std::size_t index = 0; index < delays.size(); ++index) {
    const Lateness::Rank& rank = job.ranks[index];
    RankDelay& own = delays[index];
    const Nanos link_cost = std::ranges::count(link_ends, rank.rank) > 0 ? job.links.front().cost() : 0;
    const auto [extra, source] = std::max({std::pair(own.extra_work, Source::work),
                                           {own.stage_extra, Source::stage},
                                           {link_cost, Source::link}});
    // Lateness at a first collective may only mean that the profiler started later, unless computing explains
    // it.
    const Nanos late =
        std::min(rank.late, std::max({rank.late - rank.late_at_start, own.extra_computing, own.stage_extra}));
    if (std::min(extra, late) > job.noise)
      std::tie(own.delay, own.source) = std::pair(std::min(extra, late), source);
    own.own_lateness = own.source == Source::link ? own.delay : std::clamp<Nanos>(saved[index], 0, rank.late);
  }
  return delays;
}

std::optional<Straggler> find_straggler(const Lateness& job, const std::vector<RankDelay>& delays) {
  RankIndexes order(delays.size());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::stable_sort(order, std::greater<>(), [&](std::size_t rank) {
    return std::pair(delays[rank].delay, delays[rank].own_lateness);
  });
  Straggler straggler{delays[order.front()], order.front()};
  const Nanos weight = weight_of(straggler, straggler);
  if (weight <= job.noise) return std::nullopt;
  for (const std::size_t rank : std::span(order).subspan(1)) {
    if (weight_of(delays[rank], straggler) >= scaled(weight, nearly_as_late_share))
      straggler.nearly_as_late.push_back(rank);
  }
  std::vector<Nanos> extra_work;
  extra_work.reserve(delays.size());
  for (const RankDelay& rank : delays) extra_work.push_back(rank.extra_work);
  straggler.is_within_spread =
      straggler.source == RankDelay::Source::work &&
      static_cast<double>(straggler.extra_work) < outlier_threshold(std::move(extra_work)) &&
      straggler.extra_work < scaled(job.ranks[straggler.rank].time.alone(), largest_chance_share);
  compare_with_reference(job, delays, straggler);
  return straggler;
}

// The largest of n normal values lies near sqrt(2 ln n) deviations. The margin beyond that is wider for a
// small n, whose deviation is only roughly known.
double outlier_threshold(std::vector<Nanos> values) {
  constexpr std::size_t fewest = 8;
  constexpr double deviation_for_median_distance = 1.4826;
  if (values.size() < fewest) return 0;
  const auto count = static_cast<double>(values.size());
  const Nanos median = lower_median(values);
  for (Nanos& value : values) value = std::abs(value - median);
  return (std::sqrt(2 * std::log(count)) + 1 + (24 / count)) * deviation_for_median_distance *
         static_cast<double>(lower_median(std::move(values)));
}

}  // namespace ada
