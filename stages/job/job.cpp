#include "stages/job/job.hpp"

#include <algorithm>
#include <cmath>
#include <iterator>
#include <numeric>
#include <utility>

#include "core/model/limits.hpp"

namespace ada {

void Load::add(const Load& other) {
  for (const auto field :
       {&Load::dumps, &Load::spans, &Load::problems, &Load::wall, &Load::busy, &Load::waiting, &Load::idle})
    this->*field = saturating_add(this->*field, other.*field);
  std::ranges::transform(phases, other.phases, phases.begin(), saturating_add);
}

Load Job::total() const {
  Load all;
  for (const RankLoad& rank : ranks) all.add(rank);
  return all;
}

void Job::find_median_and_busiest() {
  std::vector<std::size_t> order(ranks.size());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::stable_sort(order, std::greater<>(), [this](std::size_t i) { return ranks[i].busy; });
  busiest = order.front();
  median = order[order.size() / 2];
}

void Job::set_lateness(Lateness found) {
  delays = delays_of(lateness.emplace(std::move(found)));
  if (is_judged_by_lateness()) late_rank = find_straggler(*lateness, delays);
}

std::vector<std::int64_t> Job::uncaptured_ranks() const {
  std::vector<std::int64_t> absent;
  const std::int64_t size = std::min(world_size(), static_cast<std::int64_t>(limits::job_ranks.most));
  for (std::int64_t rank = 0; lateness && rank < size; ++rank) {
    if (!lateness->find({rank}) && !std::ranges::binary_search(unfiltered_ranks, rank))
      absent.push_back(rank);
  }
  return absent;
}

std::optional<double> Job::excess(const RankLoad& rank) const {
  return BeforeAfter{ranks[median].busy, rank.busy}.growth();
}

// In logarithms, as times scatter by factors.
double Job::excess_beyond_noise() const {
  constexpr double least = 0.05;
  constexpr double precision = 1e9;
  std::vector<Nanos> logarithms;
  logarithms.reserve(ranks.size());
  for (const RankLoad& rank : ranks)
    logarithms.push_back(std::llround(std::log1p(static_cast<double>(rank.busy)) * precision));
  return std::max(least, std::expm1(outlier_threshold(std::move(logarithms)) / precision));
}

Nanos Job::median_wall() const {
  std::vector<Nanos> walls;
  std::ranges::transform(ranks, std::back_inserter(walls), &RankLoad::wall);
  return lower_median(std::move(walls));
}

std::optional<std::size_t> Job::straggler() const {
  if (late_rank) return late_rank->rank;
  if (lacks_collectives || is_judged_by_lateness() || ranks[busiest].busy == 0) return std::nullopt;
  const double beyond_noise = excess_beyond_noise();
  return excess(ranks[busiest]).value_or(beyond_noise) >= beyond_noise ? std::optional(busiest)
                                                                       : std::nullopt;
}

}  // namespace ada
