#include "stages/job/matching/lateness_builder.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <numeric>
#include <set>

#include "core/model/limits.hpp"
#include "core/text/hash.hpp"
#include "core/text/text.hpp"

namespace ada {
namespace {

// Of the median wall time.
constexpr double noise_share = 0.02;
// What only some ranks captured is not known to be like the rest. So the noise grows by a part of the share
// of missing ops, up to a limit.
constexpr double noise_per_missing_share = 0.25;
constexpr double largest_noise_share = 0.05;

// The same for ranks that run the same types of kernels, as those of one pipeline stage do.
std::uint64_t op_types_of(const OpList& list) {
  std::set<std::string_view> types;
  for (const OpList::Op& op : list.ops) {
    if (op.is_kernel()) types.insert(list.names[op.owner]);
  }
  return types.empty() ? 0 : hash_of(fmt::format("{}", fmt::join(types, "\n")));
}

}  // namespace

void LatenessBuilder::survey(const RankWork& work, const OpList& ops) {
  exchange_finder_.survey(ops);
  result_.groups.learn(work.facts);
  result_.world_size = std::max(result_.world_size, work.facts.world_size);
  pipeline_size_ = std::max(pipeline_size_, work.facts.pipeline_size.value_or(0));
  for (const RankStep& step : work.steps) {
    if (steps_.intern(step.step) == no_name && work.steps.size() == 1) has_nameless_step_ = true;
    limits::distinct_names.check(steps_.size());
  }
}

void LatenessBuilder::set_columns(std::size_t ranks) {
  constexpr std::size_t most_cells = 128 << 10;
  result_.ignores_steps = has_nameless_step_ && steps_.size() > 1;
  if (has_nameless_step_) {
    columns_ = {0};
    result_.steps = {""};
    return;
  }
  std::vector<NameId> order(steps_.size() - 1);
  std::iota(order.begin(), order.end(), 1);
  std::ranges::sort(order, {}, [this](NameId step) { return std::pair(steps_[step].size(), steps_[step]); });

  const std::size_t most_columns = std::max<std::size_t>(1, most_cells / std::max<std::size_t>(1, ranks));
  const std::size_t width = (order.size() + most_columns - 1) / most_columns;
  columns_.assign(steps_.size(), no_column);
  for (std::size_t first = 0; first < order.size(); first += width) {
    const auto column = std::span(order).subspan(first, std::min(width, order.size() - first));
    for (const NameId step : column) columns_[step] = result_.steps.size();
    result_.steps.push_back(column.size() == 1
                                ? std::string(steps_[column.front()])
                                : fmt::format("{}-{}", steps_[column.front()], steps_[column.back()]));
  }
}

// A rank's position in its pipeline group is its stage. Without the group, Megatron gives each stage a run of
// ranks.
void LatenessBuilder::set_stages() {
  const std::int64_t world = result_.world_size.value_or(0);
  if (pipeline_size_ > 1 && world > 0 && world % pipeline_size_ == 0) {
    stage_count_ = pipeline_size_;
    for (Lateness::Rank& rank : result_.ranks) {
      if (rank.rank < world) rank.stage = rank.rank / (world / pipeline_size_);
    }
  }
  for (Groups::Id id = 0; id < result_.groups.size(); ++id) {
    const Groups::Group& group = result_.groups[id];
    if (group.role != "pp" || group.members.size() < 2) continue;
    stage_count_ = std::max(stage_count_, std::ssize(group.members));
    for (std::int64_t stage = 0; const std::int64_t member : group.members) {
      if (const std::optional<std::size_t> index = result_.find({member}))
        result_.ranks[*index].stage = stage;
      ++stage;
    }
  }
}

void LatenessBuilder::set_ranks(std::span<const std::int64_t> ranks) {
  set_columns(ranks.size());
  result_.is_cut_unevenly.resize(result_.steps.size());
  for (const std::int64_t rank : ranks) {
    result_.ranks.push_back({.rank = rank,
                             .steps = std::vector<Lateness::Step>(result_.steps.size()),
                             .peers = result_.ranks.size()});
  }
  set_stages();
}

NameId LatenessBuilder::step_id(const std::string& step) {
  return has_nameless_step_ ? no_name : steps_.intern(step);
}

void LatenessBuilder::add(std::size_t rank, const RankWork& work, const OpList& ops) {
  counters_.clear();
  Lateness::Rank& sums = result_.ranks[rank];
  sums.op_types = std::max(sums.op_types, op_types_of(ops));
  sums.lost_records = sums.lost_records || work.lost_records;
  exchange_finder_.add(rank, ops);
  for (const OwnStall& stall : work.stalls) result_.add_stall(sums.rank, stall, !has_nameless_step_);
  for (const JobFinding& finding : work.findings) result_.add_finding(sums.rank, finding);
  sums.time.add(work.total());
  for (const RankStep& step : work.steps) {
    const NameId id = step_id(step.step);
    if (id >= columns_.size() || columns_[id] == no_column) continue;
    sums.steps[columns_[id]].add(step);
    sums.steps[columns_[id]].is_captured = true;
  }
  result_.groups.note_traffic(sums.rank, work.facts.traffic);
  for (const auto& [group, from, to, transport, bytes, time] : work.facts.traffic) {
    if (from == to) continue;
    result_.links.push_back({{from, false}, {to, false}, result_.groups.find(group), transport, bytes, time});
  }
}

std::uint32_t LatenessBuilder::kind_of(std::string_view name, const OpKind& kind) {
  const auto [entry, is_new] =
      kind_ids_.try_emplace({op_names_.intern(name), kind.group}, static_cast<std::uint32_t>(kinds_.size()));
  if (is_new) kinds_.push_back(kind);
  return entry->second;
}

LatenessBuilder::OpenSeries LatenessBuilder::open(std::size_t rank, const CollectiveBatch::Series& series) {
  const Direction direction = series.is_exchange ? Direction::collective : direction_of(series.name);
  const OpKind kind{.group = series.is_exchange && series.group.empty()
                                 ? result_.groups.of_exchanges(result_.ranks[rank].stage)
                                 : result_.groups.find(series.group, series.name),
                    .is_exchange = series.is_exchange,
                    .is_point_to_point = direction != Direction::collective};
  OpenSeries opened{.pattern = {.kind = kind_of(series.name, kind),
                                .step = step_id(series.step),
                                .rank = static_cast<std::uint32_t>(rank)},
                    .direction = direction,
                    .counts_anew = series.is_by_order && result_.ignores_steps};
  limits::distinct_names.check(std::max(kinds_.size(), steps_.size()));
  // No op has a name with a NUL.
  if (kind.is_point_to_point) opened.pair_kind = kind_of(std::string_view("\0", 1), kind);
  result_.has_point_to_point = result_.has_point_to_point || kind.is_point_to_point;

  const bool has_own_count = series.is_by_order || kind.is_point_to_point;
  opened.counter =
      &counters_[(std::uint64_t{kind.group} << 32) | (has_own_count ? opened.pattern.kind + 1 : 0)];
  // A count that begins anew in each step is not shifted by a late start.
  if (kind.is_point_to_point || (series.is_by_order && !series.step.empty()))
    opened.counter->is_aligned = true;
  return opened;
}

void LatenessBuilder::align(const CollectiveBatch& batch, std::span<const OpenSeries> series) {
  if (std::ranges::all_of(series, [](const OpenSeries& one) { return one.counter->is_aligned; })) return;
  for (const CollectiveBatch::Op& op : batch.ops) {
    if (op.end == CollectiveBatch::unknown) continue;
    const OpenSeries& one = series[op.series];
    if (!one.counter->is_aligned)
      one.counter->leading.push_back({static_cast<std::uint32_t>(op.serial), one.pattern.step, op.end});
  }
  for (auto& [key, counter] : counters_) {
    if (!std::exchange(counter.is_aligned, true))
      counter.shift = static_cast<std::uint32_t>(aligner_.shift_for(key, std::exchange(counter.leading, {})));
  }
}

// Collectives that were queued behind the first count as first too. A rank that started later is still behind
// in those, as the others issued them without waiting for it.
bool LatenessBuilder::Counter::count_and_check_first(const CollectiveBatch::Op& op, Direction direction) {
  constexpr Nanos longest_queue_gap = 10 * microsecond;
  const bool is_queued = direction == Direction::collective &&
                         std::min(op.end, first_ops_end) != CollectiveBatch::unknown &&
                         op.end - first_ops_end <= saturating_add(op.duration, longest_queue_gap);
  const bool is_first = ops++ == 0 || is_queued;
  first_ops_end = is_first ? op.end : CollectiveBatch::unknown;
  return is_first;
}

void LatenessBuilder::add(std::size_t rank, const CollectiveBatch& batch) {
  std::vector<OpenSeries> series;
  series.reserve(batch.series.size());
  for (const CollectiveBatch::Series& one : batch.series) series.push_back(open(rank, one));
  align(batch, series);
  for (const CollectiveBatch::Op& op : batch.ops) {
    const OpenSeries& one = series[op.series];
    Counter& counter = *one.counter;
    Arrival arrival = one.pattern;
    arrival.serial = one.counts_anew ? counter.ops : static_cast<std::uint32_t>(op.serial) + counter.shift;
    arrival.is_first = counter.count_and_check_first(op, one.direction) ? 1 : 0;
    arrival.duration = op.duration;
    arrival.wait = std::min(static_cast<std::uint64_t>(op.wait), Arrival::most_wait) & Arrival::most_wait;
    arrival.waited_for =
        std::min(static_cast<std::uint64_t>(op.waited_for), Arrival::nobody) & Arrival::nobody;
    if (one.direction == Direction::collective || op.end == CollectiveBatch::unknown) {
      matcher_.add(arrival);
    } else {
      peer_ops_.add({arrival, std::min(op.end, forever / 4), one.pair_kind, one.direction});
    }
  }
  result_.collectives += std::ssize(batch.ops);
}

// Only its total is stored, so each step gets a part of it, as one op.
void LatenessBuilder::add_exchange(const ExchangeFinder::Found& found) {
  Lateness::Rank& rank = result_.ranks[found.rank];
  const std::uint32_t kind = kind_of(found.type, {result_.groups.of_exchanges(rank.stage), true});
  std::set<std::size_t> done{no_column};
  for (std::uint32_t id = 0; id < columns_.size(); ++id) {
    if (!done.insert(columns_[id]).second || !rank.steps[columns_[id]].is_captured) continue;
    Lateness::Step& step = rank.steps[columns_[id]];
    const Nanos time = scaled(found.time, fraction(step.computing, rank.time.computing));
    step.exchange = saturating_add(step.exchange, time);
    matcher_.add(
        {.kind = kind, .step = id, .rank = static_cast<std::uint32_t>(found.rank), .duration = time});
    ++result_.collectives;
  }
  rank.time.exchange = saturating_add(rank.time.exchange, found.time);
  result_.found_exchanges.insert(valid_utf8(found.type));
}

Lateness LatenessBuilder::finish(Nanos median_wall) && {
  result_.noise = scaled(median_wall, noise_share);
  for (const ExchangeFinder::Found& found : exchange_finder_.find(result_)) add_exchange(found);
  std::ranges::stable_sort(result_.stalls, std::greater<>(), &JobStall::duration);

  pair_sends(peer_ops_, result_.ranks, stage_count_, matcher_);
  const double missing_share = add_up_delays(matcher_, kinds_, columns_, result_);
  result_.noise = scaled(
      median_wall, std::min(noise_share + (missing_share * noise_per_missing_share), largest_noise_share));
  for (RankLink& link : result_.links) {
    link.from = result_.groups.member(link.group, link.from.rank);
    link.to = result_.groups.member(link.group, link.to.rank);
  }
  judge_links(result_.links);
  return std::move(result_);
}

}  // namespace ada
