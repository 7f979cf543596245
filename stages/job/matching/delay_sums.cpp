#include "stages/job/matching/delay_sums.hpp"

#include <boost/unordered/unordered_flat_map.hpp>

#include <algorithm>
#include <tuple>
#include <utility>
#include <vector>

namespace ada {
namespace {

// Union-find.
std::size_t first_peer(std::vector<Lateness::Rank>& ranks, std::size_t rank) {
  while (ranks[rank].peers != rank) rank = ranks[rank].peers = ranks[ranks[rank].peers].peers;
  return rank;
}

class DelaySums {
 public:
  DelaySums(Lateness& job, std::span<const OpKind> kinds, std::span<const std::size_t> columns)
      : job_(job),
        kinds_(kinds),
        columns_(columns),
        coverage_(job.steps.size()),
        sums_(job.ranks.size()),
        unpaired_(job.ranks.size()) {}

  // Those of one kind and step come in a row.
  void add(const Match& match) {
    const Arrival& last = match.arrivals.front();
    if (series_ != std::pair(last.kind, last.step)) close_series();
    series_ = {last.kind, last.step};
    ++matches_;
    const std::size_t size = match.arrivals.size();
    ++series_matches_;
    series_arrivals_ += std::ssize(match.arrivals);
    most_ = std::max(most_, size);
    const bool is_first =
        std::ranges::any_of(match.arrivals, [](const Arrival& one) { return one.is_first != 0; });
    for (const Arrival& arrival : match.arrivals) {
      const Delay delay{match.late(arrival), match.waited(arrival), is_first ? match.late(arrival) : 0};
      Sums& sums = sums_[arrival.rank];
      if (sums.fullest == 0) ranks_in_series_.push_back(arrival.rank);
      if (sums.fullest < size) std::tie(sums.fullest, sums.waited_in_fullest) = std::pair(size, 0);
      if (sums.fullest == size) sums.waited_in_fullest = saturating_add(sums.waited_in_fullest, delay.waited);
      sums.add(delay);
      sums.seen_waiting =
          saturating_add(sums.seen_waiting, std::max(delay.waited, static_cast<Nanos>(arrival.wait)));
      if (arrival.waited_for == Arrival::nobody) continue;
      Wait& wait = add_wait(kinds_[last.kind].group, arrival);
      Nanos& of_all = is_first ? wait.at_start : wait.of_all;
      if (&arrival == &last) of_all = saturating_add(of_all, static_cast<Nanos>(arrival.wait));
    }
    if (kinds_[last.kind].is_point_to_point) add_bubble(match);
  }

  double finish() {
    close_series();
    list_groups();
    list_waits();
    // Without a partner to compare with, the rank's shortest such op stands for the transfer.
    for (std::size_t rank = 0; const auto& [count, total, shortest] : unpaired_) {
      Nanos& bubble = job_.ranks[rank++].bubble;
      if (count > 0) bubble = saturating_add(bubble, total - (std::min(shortest, total / count) * count));
    }
    return find_uneven_cuts();
  }

 private:
  // One rank's sums over the current kind and step.
  struct Sums : Delay {
    Nanos seen_waiting = 0;
    Nanos waited_in_fullest = 0;
    std::size_t fullest = 0;  // the most ranks in any of its matches; 0 if it had none
  };
  struct Unpaired {
    std::int64_t count = 0;
    Nanos total = 0;
    Nanos shortest = forever;  // of all the rank's point-to-point ops
  };
  // The arrivals of a step, if every member had every op, and those that are missing.
  struct Coverage {
    std::int64_t expected = 0;
    std::int64_t missing = 0;
  };
  struct Wait {
    std::int64_t match = 0;  // the latest that named this member
    Nanos in_match = 0;
    Nanos total = 0;
    Nanos of_all = 0;
    Nanos at_start = 0;
  };

  void add_bubble(const Match& match) {
    for (const Arrival& arrival : match.arrivals) {
      Unpaired& unpaired = unpaired_[arrival.rank];
      unpaired.shortest = std::min(unpaired.shortest, arrival.duration);
      if (match.arrivals.size() == 1 && arrival.wait == 0) {
        ++unpaired.count;
        unpaired.total = saturating_add(unpaired.total, arrival.duration);
      }
      Nanos& bubble = job_.ranks[arrival.rank].bubble;
      bubble = saturating_add(bubble, std::max(match.waited(arrival), static_cast<Nanos>(arrival.wait)));
    }
  }

  void close_series() {
    if (ranks_in_series_.empty()) return;
    const OpKind& kind = kinds_[series_.first];
    const std::size_t column = series_.second < columns_.size() ? columns_[series_.second] : no_column;
    // A point-to-point op has two ranks whatever the size of its group.
    if (column != no_column && !kind.is_point_to_point) {
      const std::int64_t expected = series_matches_ * static_cast<std::int64_t>(most_);
      coverage_[column].expected += expected;
      coverage_[column].missing += expected - series_arrivals_;
    }
    for (const std::uint32_t rank : ranks_in_series_) {
      const Sums sums = std::exchange(sums_[rank], {});
      Lateness::InGroup& in_group = in_groups_[{kind.group, rank}];
      in_group.add(sums);
      in_group.is_matched = in_group.is_matched || sums.fullest > 1;
      if (column == no_column) continue;
      Lateness::Step& step = job_.ranks[rank].steps[column];
      step.delay.add(sums);
      if (!kind.is_exchange) step.seen_waiting = saturating_add(step.seen_waiting, sums.seen_waiting);
      if (sums.fullest == most_)
        step.waited_in_common = saturating_add(step.waited_in_common, sums.waited_in_fullest);
    }
    ranks_in_series_.clear();
    most_ = 0;
    series_matches_ = series_arrivals_ = 0;
  }

  Wait& add_wait(Groups::Id group, const Arrival& arrival) {
    const auto time = static_cast<Nanos>(arrival.wait);
    Wait& wait = waits_[{group, static_cast<std::int64_t>(arrival.waited_for)}];
    if (std::exchange(wait.match, matches_) != matches_) wait.in_match = 0;
    wait.total = saturating_add(wait.total, std::max<Nanos>(0, time - wait.in_match));
    wait.in_match = std::max(wait.in_match, time);
    return wait;
  }

  void list_groups() {
    for (auto& [key, in_group] : in_groups_) {
      std::tie(in_group.group, in_group.rank) = key;
      job_.in_groups.push_back(in_group);
    }
    std::ranges::sort(job_.in_groups, {},
                      [](const Lateness::InGroup& one) { return std::pair(one.group, one.rank); });

    std::vector<Lateness::Rank>& ranks = job_.ranks;
    for (const Lateness::InGroup* previous = nullptr; const Lateness::InGroup& one : job_.in_groups) {
      ranks[one.rank].add(one);
      job_.groups.note_rank(one.group, ranks[one.rank].rank);
      if (!one.is_matched) continue;
      ranks[one.rank].is_matched = true;
      if (previous != nullptr && previous->group == one.group) {
        const std::size_t peer = first_peer(ranks, previous->rank);
        ranks[first_peer(ranks, one.rank)].peers = peer;
      }
      previous = &one;
    }
    for (std::size_t rank = 0; rank < ranks.size(); ++rank) ranks[rank].peers = first_peer(ranks, rank);
  }

  void list_waits() {
    for (const auto& [key, wait] : waits_) job_.groups.note_group_rank(key.first, key.second);
    for (const auto& [key, wait] : waits_) {
      const Member member = job_.groups.member(key.first, key.second);
      job_.waited_for.push_back(
          {member, key.first, job_.find(member).has_value(), wait.total, wait.of_all, wait.at_start});
    }
    std::ranges::sort(job_.waited_for, {}, [](const Lateness::Awaited& one) {
      return std::tuple(-one.wait, one.member, one.group, one.wait_of_all);
    });
  }

  // A few missing ops matter only if they make the captures differ in length.
  double find_uneven_cuts() {
    Coverage all;
    for (std::size_t column = 0; column < job_.steps.size(); ++column) {
      const auto [expected, missing] = coverage_[column];
      all.expected += expected;
      if (missing == 0) continue;
      Nanos shortest = forever;
      Nanos longest = 0;
      for (const Lateness::Rank& rank : job_.ranks) {
        if (!rank.steps[column].is_captured) continue;
        shortest = std::min(shortest, rank.steps[column].span);
        longest = std::max(longest, rank.steps[column].span);
      }
      job_.is_cut_unevenly[column] =
          shortest > 0 && (missing > expected / 100 || longest - shortest > longest / 100);
      if (job_.is_cut_unevenly[column]) all.missing += missing;
    }
    return fraction(all.missing, all.expected);
  }

  Lateness& job_;
  std::span<const OpKind> kinds_;
  std::span<const std::size_t> columns_;
  std::pair<std::uint32_t, std::uint32_t> series_;  // kind and step
  std::size_t most_ = 0;                            // ranks in a match of the series
  std::int64_t series_matches_ = 0;
  std::int64_t series_arrivals_ = 0;
  std::vector<Coverage> coverage_;  // one for each of Lateness::steps
  std::vector<Sums> sums_;
  std::vector<std::uint32_t> ranks_in_series_;
  std::vector<Unpaired> unpaired_;
  boost::unordered_flat_map<std::pair<Groups::Id, std::uint32_t>, Lateness::InGroup> in_groups_;
  boost::unordered_flat_map<std::pair<Groups::Id, std::int64_t>, Wait> waits_;
  std::int64_t matches_ = 0;
};

}  // namespace

double add_up_delays(Matcher& matcher, std::span<const OpKind> kinds, std::span<const std::size_t> columns,
                     Lateness& job) {
  DelaySums sums(job, kinds, columns);
  job.unmatched = matcher.match(job.ranks.size(), [&](const Match& match) { sums.add(match); });
  return sums.finish();
}

}  // namespace ada
