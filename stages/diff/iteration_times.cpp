#include "stages/diff/iteration_times.hpp"

#include <algorithm>

#include "core/io/spill_array.hpp"
#include "core/time/median.hpp"

namespace ada {
namespace {

// The captures are read meanwhile, and need most of the budget.
constexpr std::size_t budget_shares_for_times = 8;

void add_rank_to_spread(const SpillArray<Nanos>& sorted, Spread& spread) {
  const std::uint64_t last = sorted.size() - 1;
  const auto count = static_cast<std::int64_t>(sorted.size());
  if (const Nanos median = median_of(sorted); median >= spread.median) {
    spread.count = count;
    spread.median = median;
    spread.low = sorted[sorted.size() / 5];
    spread.high = sorted[last - (sorted.size() / 5)];
  }
  Amount sum;
  for (std::uint64_t i = 0; i <= last; ++i) sum.add({1, sorted[i]});
  spread.of_all_ranks.add(sum);
  if (count >= Spread::fewest_to_trim) sum = {count - 1, sum.time - sorted[last]};
  spread.trimmed_mean = std::max(spread.trimmed_mean, sum.each());
}

}  // namespace

IterationTimes::IterationTimes(const Budget& budget)
    : space_(budget.share(budget_shares_for_times)), samples_(space_) {}

void IterationTimes::add(std::size_t rank, const Iteration& iteration) {
  using enum Series::Figure;
  const IterationKind kind = iteration.kind;
  const TimeParts time = iteration.usual();
  const auto add_parts = [&](std::int64_t token_count) {
    add(rank, {kind, usual, token_count}, time.total());
    add(rank, {kind, computing, token_count}, time.computing);
    add(rank, {kind, communication, token_count}, time.communication);
    add(rank, {kind, free, token_count}, time.free);
  };
  add_parts(Series::any_tokens);
  add(rank, {kind, with_stalls}, saturating_add(time.total(), iteration.stall));
  add(rank, {kind, stall}, iteration.stall);
  if (iteration.tokens <= 0) return;
  add(rank, {kind, tokens}, iteration.tokens);
  // Only a server's iterations have a kind.
  if (kind != IterationKind::unknown) add_parts(iteration.tokens);
}

std::map<Series, Spread> IterationTimes::finish() && {
  std::map<Series, Spread> spreads;
  samples_.finish();
  for (auto sample = samples_.cursor(); sample;) {
    const Sample first = *sample;
    SpillArray<Nanos> values(space_.budget(), Budget::Cache::attribution);
    for (; sample && sample->series == first.series && sample->rank == first.rank; sample.advance())
      values.push_back(sample->value);
    add_rank_to_spread(values, spreads[first.series]);
  }
  return spreads;
}

}  // namespace ada
