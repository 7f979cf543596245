#include "stages/job/lateness.hpp"

#include <map>

namespace ada {

Nanos Lateness::Rank::waiting() const {
  Nanos sum = 0;
  for (const Step& step : steps) sum = saturating_add(sum, step.waiting());
  return sum;
}

std::optional<std::size_t> Lateness::find(const Member& member) const {
  const auto found = std::ranges::lower_bound(ranks, member.rank, {}, &Rank::rank);
  if (!member.is_global || found == ranks.end() || found->rank != member.rank) return std::nullopt;
  return static_cast<std::size_t>(found - ranks.begin());
}

std::vector<std::int64_t> Lateness::numbers_of(const std::vector<std::size_t>& places) const {
  std::vector<std::int64_t> numbers;
  numbers.reserve(places.size());
  for (const std::size_t place : places) numbers.push_back(ranks[place].rank);
  std::ranges::sort(numbers);
  return numbers;
}

const Lateness::Awaited* Lateness::longest_uncaptured(Nanos Awaited::* wait) const {
  const Awaited* longest = nullptr;
  for (const Awaited& one : waited_for) {
    if (!one.is_captured && one.*wait > (longest != nullptr ? longest->*wait : noise)) longest = &one;
  }
  return longest;
}

std::vector<Lateness::Stage> Lateness::stages() const {
  std::map<std::int64_t, Stage> by_number;
  for (std::size_t place = 0; place < ranks.size(); ++place) {
    const Rank& rank = ranks[place];
    if (!rank.stage) continue;
    Stage& stage = by_number[*rank.stage];
    stage.number = *rank.stage;
    stage.ranks.push_back(place);
    stage.time.add(rank.time);
    stage.bubble = saturating_add(stage.bubble, rank.bubble);
    stage.waiting = saturating_add(stage.waiting, rank.waiting());
  }
  std::vector<Stage> means;
  for (auto& [number, stage] : by_number) {
    stage.time = stage.time.divided_by(std::ssize(stage.ranks));
    stage.bubble /= std::ssize(stage.ranks);
    stage.waiting /= std::ssize(stage.ranks);
    means.push_back(std::move(stage));
  }
  return means;
}

}  // namespace ada
