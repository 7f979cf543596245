#include "stages/job/excess.hpp"

#include <algorithm>
#include <cmath>
#include <map>
#include <span>
#include <utility>

namespace ada {
namespace {

using RankPlaces = std::vector<std::size_t>;
// A step's time as a measure of the rank's own work, so that more is worse.
using StepMeasure = Nanos (*)(const TimeSplit&);

// Where captures cover different stretches of a step, their times do not compare. The ranks' waiting in the
// ops that all have does, within one group; and so does each time's share of the span, over a long stretch.
enum class UnevenSteps : std::uint8_t { by_waiting, by_share };

Nanos usual_span(const Lateness& job, std::size_t step) {
  std::vector<Nanos> spans;
  for (const Lateness::Rank& rank : job.ranks) {
    if (rank.steps[step].is_captured) spans.push_back(rank.steps[step].span);
  }
  return spans.empty() ? 0 : lower_median(std::move(spans));
}

// Step by step, as ranks may have captured different ones.
void set_excess(const Lateness& job, const RankPlaces& alike, StepMeasure measure, UnevenSteps way,
                std::span<const Nanos> spans, std::vector<Nanos>& excess) {
  constexpr Nanos bound = forever / 8;  // keeps differences in range, whatever the state holds
  for (std::size_t step = 0; step < job.steps.size(); ++step) {
    RankPlaces captured;
    std::vector<Nanos> times;
    for (const std::size_t rank : alike) {
      const Lateness::Step& time = job.ranks[rank].steps[step];
      if (!time.is_captured) continue;
      captured.push_back(rank);
      Nanos value = measure(time);
      if (job.is_cut_unevenly[step])
        value = way == UnevenSteps::by_waiting ? -time.waited_in_common
                                               : scaled(value, fraction(spans[step], time.span));
      times.push_back(std::clamp(value, -bound, bound));
    }
    if (times.empty()) continue;
    const Nanos median = lower_median(times);
    for (std::size_t i = 0; i < times.size(); ++i)
      excess[captured[i]] = std::clamp(excess[captured[i]] + times[i] - median, -bound, bound);
  }
  std::vector<Nanos> sums;
  for (const std::size_t rank : alike) sums.push_back(excess[rank]);
  const Nanos usual = lower_median(std::move(sums));
  for (const std::size_t rank : alike) excess[rank] -= usual;
}

std::vector<Nanos> excess_among(const Lateness& job, Among among, StepMeasure measure, bool needs_split) {
  std::map<std::pair<std::size_t, std::int64_t>, RankPlaces> sets;
  for (std::size_t place = 0; place < job.ranks.size(); ++place) {
    const Lateness::Rank& rank = job.ranks[place];
    // Of a rank with only communication.json, nothing else is known.
    if ((among == Among::stage && !rank.stage) ||
        (needs_split && rank.time.computing == 0 && rank.time.free == 0))
      continue;
    sets[{rank.peers, among == Among::stage ? rank.stage.value_or(0) : 0}].push_back(place);
  }
  std::vector<Nanos> spans(job.steps.size());
  for (std::size_t step = 0; step < spans.size(); ++step) {
    if (job.is_cut_unevenly[step]) spans[step] = usual_span(job, step);
  }
  const auto by = [&](UnevenSteps way) {
    std::vector<Nanos> excess(job.ranks.size());
    for (const auto& [key, alike] : sets) set_excess(job, alike, measure, way, spans, excess);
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

}  // namespace

std::vector<Nanos> communication_saved(const Lateness& job) {
  return excess_among(job, Among::peers, [](const TimeSplit& step) { return -step.with_peers(); }, false);
}

std::vector<Nanos> excess_work(const Lateness& job, Among among) {
  return excess_among(job, among, [](const TimeSplit& step) { return step.alone(); }, true);
}

std::vector<Nanos> excess_computing(const Lateness& job, Among among) {
  return excess_among(job, among, [](const TimeSplit& step) { return step.own_computing(); }, true);
}

std::vector<Nanos> own_lateness(const Lateness& job) {
  std::vector<Nanos> own = communication_saved(job);
  for (std::size_t rank = 0; rank < own.size(); ++rank)
    own[rank] = std::clamp<Nanos>(own[rank], 0, job.ranks[rank].late);
  return own;
}

Nanos lower_median(std::vector<Nanos> values) {
  const auto middle = values.begin() + ((std::ssize(values) - 1) / 2);
  std::ranges::nth_element(values, middle);
  return *middle;
}

// The largest of n normal values lies near sqrt(2 ln n) deviations. The margin beyond that is wider for a
// small n, whose deviation is only roughly known.
double reach_of_noise(std::vector<Nanos> values) {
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
