#include "stages/job/straggler.hpp"

#include <algorithm>
#include <map>
#include <set>
#include <span>
#include <tuple>

namespace ada {
namespace {

using Places = std::vector<std::size_t>;

Nanos nth_least(std::vector<Nanos> values, std::size_t place) {
  const auto nth = values.begin() + static_cast<std::ptrdiff_t>(place);
  std::ranges::nth_element(values, nth);
  return *nth;
}

// Step by step, as ranks may have captured different ones.
void set_communication_saved(const Lateness& job, const Places& peers, std::vector<Nanos>& saved) {
  constexpr Nanos bound = forever / 4;  // keeps differences in range, whatever the state holds
  for (std::size_t step = 0; step < job.steps.size(); ++step) {
    Places captured;
    std::vector<Nanos> times;
    for (const std::size_t rank : peers) {
      if (!job.ranks[rank].steps[step].is_captured) continue;
      captured.push_back(rank);
      times.push_back(std::min(bound, job.ranks[rank].steps[step].communication));
    }
    if (times.empty()) continue;
    const Nanos median = nth_least(times, times.size() / 2);
    for (std::size_t i = 0; i < times.size(); ++i)
      saved[captured[i]] = std::clamp(saved[captured[i]] + median - times[i], -bound, bound);
  }
  std::vector<Nanos> sums;
  for (const std::size_t rank : peers) sums.push_back(saved[rank]);
  const Nanos usual = nth_least(sums, (sums.size() - 1) / 2);
  for (const std::size_t rank : peers) saved[rank] -= usual;
}

// How much less time than its median peer each rank spent in communication that no computing overlaps.
std::vector<Nanos> communication_saved(const Lateness& job) {
  std::map<std::size_t, Places> by_peers;
  for (std::size_t rank = 0; rank < job.ranks.size(); ++rank) by_peers[job.ranks[rank].peers].push_back(rank);
  std::vector<Nanos> saved(job.ranks.size());
  for (const auto& [first, peers] : by_peers) set_communication_saved(job, peers, saved);
  return saved;
}

// The median of the peers that are not late themselves. Pipeline stages run different ops, so it is one with
// the same op types if there is any.
std::size_t reference_for(const Lateness& job, const Straggler& straggler) {
  const std::vector<Nanos> saved = communication_saved(job);
  const Lateness::Rank& example = job.ranks[straggler.example];
  std::map<std::tuple<bool, bool, bool, bool>, Places> by_fitness;
  for (std::size_t place = 0; place < job.ranks.size(); ++place) {
    const Lateness::Rank& rank = job.ranks[place];
    if (place == straggler.rank) continue;
    by_fitness[{rank.peers == job.ranks[straggler.rank].peers, saved[place] <= straggler.own_lateness / 2,
                rank.op_types == example.op_types, rank.op_types != 0}]
        .push_back(place);
  }
  Places& best = by_fitness.rbegin()->second;
  std::ranges::stable_sort(best, {}, [&](std::size_t place) { return saved[place]; });
  return best[(best.size() - 1) / 2];
}

Straggler::Cause cause_of(const TimeSplit& own, const TimeSplit& other) {
  using enum Straggler::Cause;
  const auto is_split = [](const TimeSplit& time) { return time.computing > 0 || time.free > 0; };
  if (is_split(own) != is_split(other)) return unknown;
  // The ranks end together, so the one with the shorter span began later.
  const auto [excess, cause] = std::max({std::pair(own.computing - other.computing, computing),
                                         {own.free - other.free, free},
                                         {other.span - own.span, late_start}});
  return excess > 0 ? cause : unknown;
}

void explain(const Lateness& job, Straggler& straggler) {
  straggler.example = straggler.rank;
  for (const std::size_t rank : straggler.nearly_as_late) {
    if (job.ranks[straggler.example].op_types == 0 && job.ranks[rank].op_types != 0) straggler.example = rank;
  }
  straggler.reference = reference_for(job, straggler);
  for (std::size_t step = 0; step < job.steps.size(); ++step) {
    const Lateness::Step& own = job.ranks[straggler.rank].steps[step];
    const Lateness::Step& other = job.ranks[straggler.reference].steps[step];
    if (!own.is_captured || !other.is_captured) continue;
    straggler.time.add(own);
    straggler.reference_time.add(other);
  }
  straggler.cause = cause_of(straggler.time, straggler.reference_time);
}

std::optional<Straggler> find_straggler(const Lateness& job, Nanos noise) {
  const std::vector<Nanos> own = own_lateness(job);
  Places late;
  for (std::size_t rank = 0; rank < own.size(); ++rank) {
    if (own[rank] > noise) late.push_back(rank);
  }
  if (late.empty()) return std::nullopt;
  std::ranges::stable_sort(late, std::greater<>(), [&](std::size_t rank) { return own[rank]; });
  Straggler straggler{.rank = late.front(), .own_lateness = own[late.front()]};
  const auto is_near = [](Nanos time, Nanos most) { return time >= most - (most / 10); };
  for (const std::size_t rank : std::span(late).subspan(1)) {
    // Most of a pipeline stage's lateness may be its place in the pipeline, which must not pass for a fault.
    if (is_near(own[rank], straggler.own_lateness) ||
        (is_near(job.ranks[rank].late, job.ranks[straggler.rank].late) &&
         own[rank] >= straggler.own_lateness / 2))
      straggler.nearly_as_late.push_back(rank);
  }
  explain(job, straggler);
  return straggler;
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

// A slow link does not shorten its ranks' communication, but it does make them late in their other groups.
std::optional<Straggler> late_end_of_link(const Lateness& job, const Holdup& holdup, const RankLink& link) {
  std::optional<Straggler> straggler;
  for (const Member& end : {holdup.link_end.value_or(link.from), holdup.link_end.value_or(link.to)}) {
    const std::optional<std::size_t> rank = job.find(end);
    if (rank && job.ranks[*rank].late > (straggler ? job.ranks[straggler->rank].late : holdup.noise))
      straggler = {.rank = *rank, .own_lateness = std::min(job.ranks[*rank].late, link.cost())};
  }
  if (!straggler) return std::nullopt;
  explain(job, *straggler);
  straggler->cause = Straggler::Cause::link;
  return straggler;
}

}  // namespace

std::vector<Nanos> own_lateness(const Lateness& job) {
  std::vector<Nanos> own = communication_saved(job);
  for (std::size_t rank = 0; rank < own.size(); ++rank)
    own[rank] = std::clamp<Nanos>(own[rank], 0, job.ranks[rank].late);
  return own;
}

Holdup find_holdup(const Lateness& job, Nanos median_wall) {
  Holdup holdup{.noise = median_wall / 50};
  Nanos most = holdup.noise;
  const auto weigh = [&](Holdup::Kind kind, Nanos cost) {
    if (cost > most) std::tie(holdup.kind, most) = std::pair(kind, cost);
  };

  holdup.straggler = find_straggler(job, holdup.noise);
  if (holdup.straggler) weigh(Holdup::Kind::straggler, holdup.straggler->own_lateness);

  if (!job.links.empty() && job.links.front().cost() > holdup.noise) {
    const RankLink& link = holdup.link.emplace(job.links.front());
    holdup.link_end = shared_end(job.links);
    weigh(Holdup::Kind::link, link.cost());
    if (!holdup.straggler) holdup.straggler = late_end_of_link(job, holdup, link);
  }

  for (const Lateness::Awaited& awaited : job.waited_for) {
    const Nanos to_beat = holdup.uncaptured ? holdup.uncaptured->wait_of_all : holdup.noise;
    if (!awaited.is_captured && awaited.wait_of_all > to_beat) holdup.uncaptured = awaited;
  }
  if (holdup.uncaptured) weigh(Holdup::Kind::uncaptured, holdup.uncaptured->wait_of_all);
  return holdup;
}

}  // namespace ada
