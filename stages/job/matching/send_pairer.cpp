#include "stages/job/matching/send_pairer.hpp"

#include <algorithm>
#include <cstdlib>
#include <map>
#include <optional>
#include <utility>
#include <vector>

namespace ada {
namespace {

bool is_paired(const PeerOp& op) { return op.arrival.kind == op.pair_kind; }

bool may_pair(const PeerOp& one, const PeerOp& other) {
  return !is_paired(one) && !is_paired(other) &&
         (one.direction != other.direction || one.direction == Direction::both);
}

// The few ops that end nearest to `time`.
std::span<PeerOp> ops_around(std::span<PeerOp> ops, Nanos time) {
  constexpr std::ptrdiff_t each_side = 3;
  const auto later = std::ranges::lower_bound(ops, time, {}, &PeerOp::end);
  return {later - std::min(each_side, later - ops.begin()), later + std::min(each_side, ops.end() - later)};
}

// How far the clock of `other` is ahead of that of `one`: the shift that makes the most ends meet.
std::optional<Nanos> skew_between(std::span<PeerOp> one, std::span<PeerOp> other, Nanos guess) {
  constexpr std::size_t most_samples = 32;
  constexpr std::size_t pivots = 4;
  constexpr std::ptrdiff_t reach = 256;
  std::vector<const PeerOp*> open;
  for (const PeerOp& op : one) {
    if (!is_paired(op)) open.push_back(&op);
  }
  if (open.empty()) return std::nullopt;
  const std::size_t samples = std::min(most_samples, open.size());
  const Nanos too_far = std::max(microsecond, (one.back().end - one.front().end) / std::ssize(one) / 16);
  const auto error_of = [&](Nanos skew, Nanos bound) {
    Nanos sum = 0;
    for (std::size_t i = 0; i < samples && sum < bound; ++i) {
      const PeerOp& op = *open[i * (open.size() - 1) / std::max<std::size_t>(1, samples - 1)];
      Nanos least = too_far;
      for (const PeerOp& near : ops_around(other, op.end + skew)) {
        if (may_pair(op, near)) least = std::min(least, std::abs(near.end - op.end - skew));
      }
      sum += least;
    }
    return sum;
  };

  Nanos best = guess;
  Nanos least = error_of(guess, forever);
  if (least <= too_far * static_cast<Nanos>(samples) / 100) return best;
  const std::size_t first = (open.size() - std::min(pivots, open.size())) / 2;
  for (const PeerOp* pivot : std::span(open).subspan(first, std::min(pivots, open.size()))) {
    const std::ptrdiff_t middle = (pivot - one.data()) * std::ssize(other) / std::ssize(one);
    for (const PeerOp& partner : std::span(other.begin() + std::max<std::ptrdiff_t>(0, middle - reach),
                                           other.begin() + std::min(std::ssize(other), middle + reach))) {
      if (!may_pair(*pivot, partner)) continue;
      const Nanos skew = partner.end - pivot->end;
      if (const Nanos error = error_of(skew, least); error < least)
        std::tie(best, least) = std::pair(skew, error);
    }
  }
  return best;
}

class SendPairer {
 public:
  using Ops = std::span<PeerOp>;  // of one rank, by end

  SendPairer(std::span<const Lateness::Rank> ranks, std::int64_t stage_count)
      : ranks_(ranks), stage_count_(stage_count) {}

  // The ops of one group in one step.
  void pair_group(Ops all) {
    std::vector<Ops> ranks;
    for (Ops rest = all; !rest.empty(); rest = rest.subspan(ranks.back().size())) {
      const auto is_other = [&](const PeerOp& op) { return op.arrival.rank != rest.front().arrival.rank; };
      ranks.emplace_back(rest.begin(), std::ranges::find_if(rest, is_other));
    }
    const bool are_even =
        std::ranges::all_of(ranks, [&](Ops ops) { return ops.size() == ranks.front().size(); });
    const bool are_directed =
        std::ranges::any_of(all, [](const PeerOp& op) { return op.direction != Direction::both; });
    if (are_directed ? ranks.size() == 2 && std::ranges::equal(ranks[0], ranks[1], may_pair)
                     : are_even && !are_of_long_pipeline(ranks)) {
      pair_by_order(ranks);
    } else if (are_directed || ranks.size() == 2 || are_of_long_pipeline(ranks)) {
      pair_along_chain(ranks);
    } else {
      return;  // all members take part in each op, as in a ring, so their names match
    }
    for (PeerOp& op : all) {
      if (!is_paired(op)) leave_unpaired(op);
    }
  }

  void leave_unpaired(PeerOp& op) {
    give_number(op);
    ++serial_;
  }

 private:
  [[nodiscard]] std::optional<std::int64_t> stage_of(Ops ops) const {
    return ranks_[ops.front().arrival.rank].stage;
  }

  void give_number(PeerOp& op) const {
    op.arrival.kind = op.pair_kind;
    op.arrival.serial = serial_;
  }

  void pair_by_order(std::span<const Ops> ranks) {
    for (std::size_t i = 0; i < ranks.front().size(); ++i, ++serial_) {
      for (const Ops ops : ranks) give_number(ops[i]);
    }
  }

  // Partners overlap while the data moves. The closest go first, so that an op with a partner elsewhere takes
  // none from another.
  void pair_by_time(Ops one, Ops other, Nanos skew) {
    constexpr Nanos slack = 100 * microsecond;
    std::vector<std::tuple<Nanos, PeerOp*, PeerOp*>> candidates;
    for (PeerOp& op : one) {
      for (PeerOp& near : ops_around(other, op.end + skew)) {
        const Nanos error = std::abs(near.end - op.end - skew);
        if (may_pair(op, near) && error - slack <= std::min(op.arrival.duration, near.arrival.duration))
          candidates.emplace_back(error, &op, &near);
      }
    }
    std::ranges::sort(candidates);
    for (const auto& [error, op, partner] : candidates) {
      if (!may_pair(*op, *partner)) continue;
      give_number(*op);
      give_number(*partner);
      ++serial_;
    }
  }

  [[nodiscard]] bool are_neighbours(Ops one, Ops other) const {
    const std::optional<std::int64_t> stage = stage_of(one);
    const std::optional<std::int64_t> next = stage_of(other);
    return !stage || !next || *next == *stage || *next == (*stage + 1) % stage_count_ ||
           *stage == (*next + 1) % stage_count_;
  }

  // Each rank with the next. In an interleaved pipeline, the last stage also sends to the first.
  void pair_along_chain(std::vector<Ops> ranks) {
    std::ranges::stable_sort(ranks, {}, [this](Ops ops) { return stage_of(ops); });
    bool is_unbroken = true;
    Nanos whole_skew = 0;
    for (std::size_t i = 0; i + 1 < ranks.size(); ++i) {
      Nanos& known = skews_[{ranks[i].front().arrival.rank, ranks[i + 1].front().arrival.rank}];
      const std::optional<Nanos> skew =
          are_neighbours(ranks[i], ranks[i + 1]) ? skew_between(ranks[i], ranks[i + 1], known) : std::nullopt;
      is_unbroken = is_unbroken && skew;
      if (!skew) continue;
      known = *skew;
      whole_skew = std::clamp(whole_skew + *skew, -forever / 4, forever / 4);
      pair_by_time(ranks[i], ranks[i + 1], *skew);
    }
    if (is_unbroken && ranks.size() > 2 && are_neighbours(ranks.back(), ranks.front()))
      pair_by_time(ranks.front(), ranks.back(), whole_skew);
  }

  [[nodiscard]] bool are_of_long_pipeline(std::span<const Ops> ranks) const {
    if (stage_count_ > 0) return stage_count_ > 2 && stage_of(ranks.front()) != stage_of(ranks.back());
    const std::size_t at_ends = std::max(ranks.front().size(), ranks.back().size());
    return ranks.size() > 2 && std::ranges::all_of(ranks.subspan(1, ranks.size() - 2),
                                                   [&](Ops ops) { return ops.size() >= at_ends * 3 / 2; });
  }

  std::span<const Lateness::Rank> ranks_;
  std::int64_t stage_count_;
  std::uint32_t serial_ = 0;
  std::map<std::pair<std::uint32_t, std::uint32_t>, Nanos> skews_;  // the latest between two ranks' clocks
};

}  // namespace

void pair_sends(PeerOpSorter& sorter, std::span<const Lateness::Rank> ranks, std::int64_t stage_count,
                Matcher& matcher) {
  constexpr std::size_t most_held = 256 << 10;  // of one group and step; further ones stay without a partner
  SendPairer pairer(ranks, stage_count);
  sorter.finish();
  std::vector<PeerOp> ops;
  for (auto next = sorter.cursor(); next; ops.clear()) {
    const auto key = std::pair(next->pair_kind, next->arrival.step);
    for (; next && std::pair(next->pair_kind, next->arrival.step) == key; next.advance()) {
      ops.push_back(*next);
      if (ops.size() <= most_held) continue;
      pairer.leave_unpaired(ops.back());
      matcher.add(ops.back().arrival);
      ops.pop_back();
    }
    pairer.pair_group(ops);
    for (const PeerOp& op : ops) matcher.add(op.arrival);
  }
}

}  // namespace ada
