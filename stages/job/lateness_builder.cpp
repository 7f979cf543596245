#include "stages/job/lateness_builder.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <numeric>
#include <tuple>

#include "core/model/limits.hpp"

namespace ada {
namespace {

constexpr std::size_t no_column = ~std::size_t{0};

// Union-find.
std::size_t first_peer(std::vector<Lateness::Rank>& ranks, std::size_t rank) {
  while (ranks[rank].peers != rank) rank = ranks[rank].peers = ranks[ranks[rank].peers].peers;
  return rank;
}

}  // namespace

std::optional<std::size_t> Lateness::find(const Member& member) const {
  const auto found = std::ranges::lower_bound(ranks, member.rank, {}, &Rank::rank);
  if (!member.is_global || found == ranks.end() || found->rank != member.rank) return std::nullopt;
  return static_cast<std::size_t>(found - ranks.begin());
}

void LatenessBuilder::survey(const RankWork& work) {
  result_.groups.learn(work.facts);
  result_.world_size = std::max(result_.world_size, work.facts.world_size);
  for (const RankStep& step : work.steps) {
    if (steps_.intern(step.step) == no_name) has_nameless_step_ = true;
    limits::distinct_names.check(steps_.size());
  }
}

void LatenessBuilder::set_ranks(std::span<const std::int64_t> ranks) {
  constexpr std::size_t most_cells = 128 << 10;
  std::vector<NameId> order(steps_.size() - (has_nameless_step_ ? 0 : 1));
  std::iota(order.begin(), order.end(), has_nameless_step_ ? 0 : 1);
  std::ranges::sort(order, {}, [this](NameId step) { return std::pair(steps_[step].size(), steps_[step]); });

  const std::size_t most_columns =
      std::max<std::size_t>(1, most_cells / std::max<std::size_t>(1, ranks.size()));
  const std::size_t width = (order.size() + most_columns - 1) / most_columns;
  columns_.assign(steps_.size(), no_column);
  for (std::size_t first = 0; first < order.size(); first += width) {
    const auto column = std::span(order).subspan(first, std::min(width, order.size() - first));
    for (const NameId step : column) columns_[step] = result_.steps.size();
    result_.steps.push_back(column.size() == 1
                                ? std::string(steps_[column.front()])
                                : fmt::format("{}-{}", steps_[column.front()], steps_[column.back()]));
  }
  for (const std::int64_t rank : ranks) {
    result_.ranks.push_back({.rank = rank,
                             .steps = std::vector<Lateness::Step>(result_.steps.size()),
                             .peers = result_.ranks.size()});
  }
}

Lateness::Step* LatenessBuilder::cell(std::size_t rank, NameId step) {
  if (step >= columns_.size() || columns_[step] == no_column) return nullptr;
  return &result_.ranks[rank].steps[columns_[step]];
}

void LatenessBuilder::add(std::size_t rank, const RankWork& work, std::uint64_t op_types) {
  Lateness::Rank& sums = result_.ranks[rank];
  sums.op_types = std::max(sums.op_types, op_types);
  sums.time.add(work.total());
  for (const RankStep& step : work.steps) {
    if (Lateness::Step* sum = cell(rank, steps_.intern(step.step))) {
      sum->add(step);
      sum->is_captured = true;
    }
  }
  result_.groups.note_traffic(sums.rank, work.facts.traffic);
  for (const auto& [group, from, to, transport, bytes, time] : work.facts.traffic) {
    if (from == to) continue;
    result_.links.push_back({{from, false}, {to, false}, result_.groups.find(group), transport, bytes, time});
  }
}

void LatenessBuilder::add(std::size_t rank, const CollectiveBatch& batch) {
  std::vector<Arrival> patterns;
  for (const auto& [name, group_id, step] : batch.series) {
    const Groups::Id group = result_.groups.find(group_id, name);
    const auto [kind, is_new] =
        kinds_.try_emplace({op_names_.intern(name), group}, static_cast<std::uint32_t>(kinds_.size()));
    if (is_new) group_of_kind_.push_back(group);
    patterns.push_back(
        {.kind = kind->second, .step = steps_.intern(step), .rank = static_cast<std::uint32_t>(rank)});
    limits::distinct_names.check(std::max(kinds_.size(), steps_.size()));
  }
  for (const CollectiveBatch::Op& op : batch.ops) {
    Arrival arrival = patterns[op.series];
    arrival.serial = static_cast<std::uint32_t>(op.serial);
    arrival.duration = op.duration;
    arrival.wait = std::min(static_cast<std::uint64_t>(op.wait), Arrival::most_wait) & Arrival::most_wait;
    arrival.waited_for =
        std::min(static_cast<std::uint64_t>(op.waited_for), Arrival::nobody) & Arrival::nobody;
    matcher_.add(arrival);
  }
  result_.collectives += std::ssize(batch.ops);
}

void LatenessBuilder::add_match(const Match& match) {
  ++matches_;
  const Groups::Id group = group_of_kind_[match.arrivals.front().kind];
  for (const Arrival& arrival : match.arrivals) {
    const Delay delay{match.late(arrival), match.waited(arrival)};
    Lateness::InGroup& in_group = in_groups_[{group, arrival.rank}];
    in_group.add(delay);
    in_group.is_matched = in_group.is_matched || match.arrivals.size() > 1;
    if (Lateness::Step* step = cell(arrival.rank, arrival.step)) {
      step->delay.add(delay);
      step->seen_waiting =
          saturating_add(step->seen_waiting, std::max(delay.waited, static_cast<Nanos>(arrival.wait)));
    }
    if (arrival.waited_for != Arrival::nobody) add_wait(group, arrival, &arrival == match.arrivals.data());
  }
}

void LatenessBuilder::add_wait(Groups::Id group, const Arrival& arrival, bool is_last) {
  const auto time = static_cast<Nanos>(arrival.wait);
  Wait& wait = waits_[{group, static_cast<std::int64_t>(arrival.waited_for)}];
  if (std::exchange(wait.match, matches_) != matches_) wait.in_match = 0;
  wait.total = saturating_add(wait.total, std::max<Nanos>(0, time - wait.in_match));
  wait.in_match = std::max(wait.in_match, time);
  if (is_last) wait.of_all = saturating_add(wait.of_all, time);
}

void LatenessBuilder::list_groups() {
  for (auto& [key, in_group] : in_groups_) {
    std::tie(in_group.group, in_group.rank) = key;
    result_.in_groups.push_back(in_group);
  }
  std::ranges::sort(result_.in_groups, {},
                    [](const Lateness::InGroup& one) { return std::pair(one.group, one.rank); });

  std::vector<Lateness::Rank>& ranks = result_.ranks;
  for (const Lateness::InGroup* previous = nullptr; const Lateness::InGroup& one : result_.in_groups) {
    ranks[one.rank].add(one);
    result_.groups.note_rank(one.group, ranks[one.rank].rank);
    if (!one.is_matched) continue;
    if (previous != nullptr && previous->group == one.group) {
      const std::size_t peer = first_peer(ranks, previous->rank);
      ranks[first_peer(ranks, one.rank)].peers = peer;
    }
    previous = &one;
  }
  for (std::size_t rank = 0; rank < ranks.size(); ++rank) ranks[rank].peers = first_peer(ranks, rank);
}

void LatenessBuilder::list_waits() {
  for (const auto& [key, wait] : waits_) result_.groups.note_place(key.first, key.second);
  for (const auto& [key, wait] : waits_) {
    const Member member = result_.groups.member(key.first, key.second);
    result_.waited_for.push_back(
        {member, key.first, result_.find(member).has_value(), wait.total, wait.of_all});
  }
  std::ranges::sort(result_.waited_for, {}, [](const Lateness::Awaited& one) {
    return std::tuple(-one.wait, one.member, one.group, one.wait_of_all);
  });
}

Lateness LatenessBuilder::finish() && {
  result_.unmatched = matcher_.match(result_.ranks.size(), [this](const Match& match) { add_match(match); });
  list_groups();
  list_waits();
  for (RankLink& link : result_.links) {
    link.from = result_.groups.member(link.group, link.from.rank);
    link.to = result_.groups.member(link.group, link.to.rank);
  }
  judge_links(result_.links);
  return std::move(result_);
}

}  // namespace ada
