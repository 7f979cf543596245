#include "stages/job/matching/exchange_finder.hpp"

#include <algorithm>
#include <optional>
#include <string_view>
#include <tuple>
#include <utility>

#include "stages/structure/families.hpp"

namespace ada {
namespace {

constexpr std::size_t most_exchange_candidates = 32;
// Of a rank's computing. A shorter kernel cannot hide a delay above the noise.
constexpr double least_candidate_share = 0.02;
// An exchange takes at least this many times as long on the median rank as on the late one.
constexpr double least_waiting_factor = 1.5;
// All ranks take part in each exchange, so their numbers of calls differ by at most this factor.
constexpr double largest_count_factor = 1.01;

Nanos time_range_of(const std::vector<Nanos>& times) {
  return std::ranges::max(times) - std::ranges::min(times);
}

Nanos kernel_time_in(const OpList& ops) {
  Nanos all = 0;
  for (const OpList::Op& op : ops.ops) all = saturating_add(all, op.is_kernel() ? op.total : 0);
  return all;
}

}  // namespace

void ExchangeFinder::survey(const OpList& ops) {
  const Nanos least = scaled(kernel_time_in(ops), least_candidate_share);
  for (const OpList::Op& op : ops.ops) {
    const std::string_view type = ops.names[op.owner];
    if (op.is_kernel() && op.total > least && indexes_.size() < most_exchange_candidates &&
        !indexes_.contains(type) && structure::family_of(type) != structure::Family::exchange)
      indexes_.emplace(type, indexes_.size());
  }
}

void ExchangeFinder::add(std::size_t rank, const OpList& ops) {
  const Nanos all = kernel_time_in(ops);
  if (all == 0) return;
  RankTotals& totals = totals_[rank];
  totals.all = saturating_add(totals.all, all);
  totals.types.resize(indexes_.size());
  for (std::uint32_t order = 0; const OpList::Op& op : ops.ops) {
    const auto index = indexes_.find(ops.names[op.owner]);
    if (!op.is_kernel() || index == indexes_.end()) continue;
    TypeTotal& total = totals.types[index->second];
    if (total.count == 0) total.order = order++;
    total.count += static_cast<std::uint32_t>(op.count);
    total.time = saturating_add(total.time, op.total);
  }
}

// Kernels on several streams or devices add up to more than the rank's computing.
Nanos ExchangeFinder::time_of(std::size_t rank, std::size_t type, const Lateness& job) const {
  const RankTotals& totals = totals_.at(rank);
  return scaled(totals.types[type].time, std::min(1.0, fraction(job.ranks[rank].time.computing, totals.all)));
}

std::vector<std::size_t> ExchangeFinder::find_among(const Ranks& ranks, const Lateness& job) const {
  struct Usual {
    Nanos low = 0;  // the two medians
    Nanos high = 0;
    bool has_even_calls = false;
  };
  std::vector<Usual> usual;
  for (std::size_t type = 0; type < indexes_.size(); ++type) {
    std::vector<Nanos> times;
    for (const std::size_t rank : ranks) times.push_back(time_of(rank, type, job));
    std::ranges::sort(times);
    const auto calls = [&](std::size_t rank) { return totals_.at(rank).types[type].count; };
    const auto [fewest, most] = std::ranges::minmax(ranks, {}, calls);
    usual.push_back({times[(times.size() - 1) / 2], times[times.size() / 2],
                     calls(most) <= calls(fewest) * largest_count_factor});
  }

  std::vector<std::size_t> exchanges;
  Nanos most_saved = job.noise;
  for (const std::size_t rank : ranks) {
    const auto excess = [&](std::size_t type) { return time_of(rank, type, job) - usual[type].low; };
    std::size_t longer = 0;
    for (std::size_t type = 0; type < usual.size(); ++type)
      longer = excess(type) > excess(longer) ? type : longer;
    const std::vector<TypeTotal>& types = totals_.at(rank).types;
    std::vector<std::size_t> shorter;
    Nanos saved = 0;
    for (std::size_t type = 0; type < usual.size(); ++type) {
      const Nanos time = time_of(rank, type, job);
      // Totals alone cannot tell which of two kernels waits for the other. The one that waits runs later.
      if (types[type].order <= types[longer].order || !usual[type].has_even_calls ||
          usual[type].high <= scaled(time, least_waiting_factor))
        continue;
      shorter.push_back(type);
      saved = saturating_add(saved, usual[type].high - time);
    }
    if (saved > most_saved) std::tie(exchanges, most_saved) = std::pair(shorter, saved);
  }

  // Among many ranks, one may have such a pair by chance. A true exchange evens out all of them.
  std::vector<Nanos> with;
  std::vector<Nanos> without;
  for (const std::size_t rank : ranks) {
    Nanos rest = with.emplace_back(job.ranks[rank].time.own_computing());
    for (const std::size_t type : exchanges) rest = std::max<Nanos>(0, rest - time_of(rank, type, job));
    without.push_back(rest);
  }
  return time_range_of(with) < time_range_of(without) / 2 ? exchanges : std::vector<std::size_t>();
}

std::vector<ExchangeFinder::Found> ExchangeFinder::find(const Lateness& job) const {
  std::map<std::optional<std::int64_t>, Ranks> stages;
  for (const auto& [rank, totals] : totals_) stages[job.ranks[rank].stage].push_back(rank);
  std::vector<Found> found;
  for (const auto& [stage, ranks] : stages) {
    const std::vector<std::size_t> exchanges = ranks.size() > 1 ? find_among(ranks, job) : Ranks();
    for (const auto& [type, index] : indexes_) {
      if (std::ranges::count(exchanges, index) == 0) continue;
      for (const std::size_t rank : ranks) found.push_back({type, rank, time_of(rank, index, job)});
    }
  }
  return found;
}

}  // namespace ada
