#include "stages/job/job.hpp"

#include <algorithm>
#include <iterator>
#include <numeric>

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

void Job::weigh_ranks() {
  std::vector<std::size_t> order(ranks.size());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::stable_sort(order, std::greater<>(), [this](std::size_t i) { return ranks[i].busy; });
  busiest = order.front();
  median = order[order.size() / 2];
}

std::optional<double> Job::excess(const RankLoad& rank) const {
  return Comparison{.busy_before = ranks[median].busy, .busy_after = rank.busy}.growth();
}

Nanos Job::median_wall() const {
  std::vector<Nanos> walls;
  std::ranges::transform(ranks, std::back_inserter(walls), &RankLoad::wall);
  std::ranges::sort(walls);
  return walls[(walls.size() - 1) / 2];
}

std::optional<std::size_t> Job::straggler() const {
  constexpr double beyond_noise = 0.05;
  if (holdup.straggler) return holdup.straggler->rank;
  if (lacks_collectives || is_judged_by_lateness() || ranks[busiest].busy == 0) return std::nullopt;
  return excess(ranks[busiest]).value_or(beyond_noise) >= beyond_noise ? std::optional(busiest)
                                                                       : std::nullopt;
}

}  // namespace ada
