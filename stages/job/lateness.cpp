#include "stages/job/lateness.hpp"

#include <cstdlib>
#include <map>
#include <ranges>
#include <utility>

namespace ada {
namespace {

// Ranks that wait for each other see the same stalls in the same order, and each lasts as long on all of
// them. Without steps, the ranks may number their iterations differently, so their clocks count too.
bool are_one_stall(const OwnStall& one, const OwnStall& other, bool has_steps) {
  // The usual wait may differ between ranks. It is at most a fifth of a stall.
  constexpr Nanos part_of_duration = 5;
  const Nanos tolerance = std::max(one.duration, other.duration) / part_of_duration;
  return std::abs(one.duration - other.duration) <= tolerance &&
         ((one.iteration == other.iteration && one.order == other.order) ||
          (!has_steps && std::abs(one.start - other.start) <= tolerance));
}

// Ranks' actions may differ in a count or a shape, and still be one change.
bool are_one_change(const JobFinding& one, const JobFinding& other) {
  const auto words =
      std::views::filter([](char letter) { return letter != ',' && (letter < '0' || letter > '9'); });
  return one.key == other.key &&
         (one.action == other.action || std::ranges::equal(one.action | words, other.action | words));
}

}  // namespace

void Lateness::add_stall(std::int64_t rank, const OwnStall& stall, bool has_steps) {
  const auto same = std::ranges::find_if(stalls, [&](const JobStall& other) {
    return other.rank != rank && are_one_stall(stall, other, has_steps);
  });
  if (same == stalls.end()) {
    if (stalls.size() < OwnStall::most) stalls.push_back({stall, rank});
    return;
  }
  if (stall.free > same->free) *same = {stall, rank, same->ranks};
  ++same->ranks;
}

void Lateness::add_finding(std::int64_t rank, JobFinding finding) {
  constexpr std::size_t most_findings = 64;
  finding.ranks = {rank};
  finding.example = rank;
  const auto same =
      std::ranges::find_if(findings, [&](const JobFinding& other) { return are_one_change(finding, other); });
  if (same != findings.end()) {
    if (same->ranks.back() != rank) same->ranks.push_back(rank);
    if (finding.saving <= same->saving) return;
    finding.ranks = std::move(same->ranks);
    *same = std::move(finding);
    return;
  }
  findings.push_back(std::move(finding));
  if (findings.size() > most_findings)
    findings.erase(std::ranges::min_element(findings, {}, &JobFinding::saving));
}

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

std::vector<std::int64_t> Lateness::numbers_of(const std::vector<std::size_t>& indexes) const {
  std::vector<std::int64_t> numbers;
  numbers.reserve(indexes.size());
  for (const std::size_t index : indexes) numbers.push_back(ranks[index].rank);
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
  for (std::size_t index = 0; index < ranks.size(); ++index) {
    const Rank& rank = ranks[index];
    if (!rank.stage) continue;
    Stage& stage = by_number[*rank.stage];
    stage.number = *rank.stage;
    stage.ranks.push_back(index);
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
