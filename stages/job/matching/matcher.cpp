#include "stages/job/matching/matcher.hpp"

#include <algorithm>
#include <tuple>
#include <vector>

namespace ada {
namespace {

// The ranks' runs all overlap, so the merge is quickest if they are few and long.
Budget with_long_runs(Budget budget) {
  budget.run_length = std::clamp<std::size_t>(budget.sort_memory() / 3 / sizeof(Arrival), 128, 128 << 10);
  return budget;
}

// A whole order, so that the result does not depend on how the arrivals were sorted.
auto lateness_order(const Arrival& one) {
  return std::tuple<Nanos, std::uint32_t, std::uint64_t, std::uint64_t, bool>(
      one.duration, one.rank, +one.wait, +one.waited_for, one.is_first != 0);
}

Match match_of(std::span<Arrival> arrivals) {
  const auto middle = arrivals.begin() + (std::ssize(arrivals) / 2);
  std::ranges::nth_element(arrivals, middle, {}, &Arrival::duration);
  const Nanos median = middle->duration;
  std::iter_swap(arrivals.begin(), std::ranges::min_element(arrivals, {}, lateness_order));
  return {arrivals, median};
}

}  // namespace

Matcher::Matcher(const Budget& budget) : space_(with_long_runs(budget)) {}

std::int64_t Matcher::match(std::size_t ranks, const std::function<void(const Match&)>& take) {
  sorter_.finish();
  std::int64_t unmatched = 0;
  std::vector<Arrival> arrivals;
  std::vector<std::size_t> indexes(ranks);  // in `arrivals`; those of earlier ops are stale
  for (auto next = sorter_.cursor(); next; arrivals.clear()) {
    for (const auto op = next->op(); next && next->op() == op; next.advance()) {
      std::size_t& index = indexes[next->rank];
      if (index < arrivals.size() && arrivals[index].rank == next->rank) {
        arrivals[index] = std::ranges::min(arrivals[index], *next, {}, lateness_order);
        ++unmatched;
      } else {
        index = arrivals.size();
        arrivals.push_back(*next);
      }
    }
    if (arrivals.size() == 1) ++unmatched;
    take(match_of(arrivals));
  }
  return unmatched;
}

}  // namespace ada
