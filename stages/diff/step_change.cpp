#include "stages/diff/step_change.hpp"

#include <algorithm>
#include <cstdlib>
#include <map>
#include <numeric>

namespace ada {
namespace {

using Basis = StepChange::Basis;

// One step over all ranks.
struct JobStep {
  Nanos time = 0;
  Nanos computing = 0;
  TimeSplit sum;
  std::int64_t ranks = 0;
};

template <class Test>
bool holds_for_all_steps(const Run& run, Test test) {
  return std::ranges::all_of(run.ranks,
                             [&](const Run::Rank& rank) { return std::ranges::all_of(rank.steps, test); });
}

Basis basis_of(const Run& before, const Run& after) {
  const auto on_both = [&](auto test) {
    return holds_for_all_steps(before, test) && holds_for_all_steps(after, test);
  };
  if (!on_both([](const RankStep& step) { return !step.step.empty(); })) return Basis::wall;
  return on_both([](const RankStep& step) { return step.host.has_value(); }) ? Basis::host : Basis::device;
}

// On the basis of wall time, a run is one step.
std::vector<RankStep> steps_on(Basis basis, const Run::Rank& rank) {
  if (basis != Basis::wall) return rank.steps;
  RankStep whole;
  for (const RankStep& step : rank.steps) whole.add(step);
  return {whole};
}

std::vector<JobStep> job_steps(const Run& run, Basis basis) {
  std::map<std::string, JobStep> by_name;
  for (const Run::Rank& rank : run.ranks) {
    for (const RankStep& step : steps_on(basis, rank)) {
      JobStep& sum = by_name[step.step];
      sum.time = std::max(sum.time, basis == Basis::host ? step.host.value_or(0) : step.span);
      sum.computing = std::max(sum.computing, step.computing);
      sum.sum.add(step);
      ++sum.ranks;
    }
  }
  std::vector<JobStep> steps;
  steps.reserve(by_name.size());
  for (const auto& [name, step] : by_name) steps.push_back(step);
  return steps;
}

// Leaves the steps sorted by the measure.
StepSpread spread_of(std::vector<JobStep>& steps, Nanos JobStep::* measure) {
  std::ranges::stable_sort(steps, {}, measure);
  const std::size_t last = steps.size() - 1;
  return {std::ssize(steps), std::midpoint(steps[last / 2].*measure, steps[steps.size() / 2].*measure),
          steps[steps.size() / 5].*measure, steps[last - (steps.size() / 5)].*measure};
}

TimeSplit middle_split(const std::vector<JobStep>& sorted) {
  TimeSplit sum;
  for (const JobStep& step : {sorted[(sorted.size() - 1) / 2], sorted[sorted.size() / 2]})
    sum.add(step.sum.divided_by(step.ranks));
  return sum.divided_by(2);
}

// Sums over `steps` of the run's steps, as a mean for one step of one rank.
NamedTimes for_one_step(NamedTimes times, const Run& run, std::int64_t steps, Basis basis) {
  if (basis == Basis::wall) {
    std::int64_t all = 0;
    for (const Run::Rank& rank : run.ranks) all += std::ssize(rank.steps);
    steps = std::max<std::int64_t>(1, steps * std::ssize(run.ranks) / all);
  }
  for (auto& [name, time] : times) time /= steps;
  return times;
}

std::vector<NamedChange> op_details(const Run& before, const Run& after, Phase phase, Basis basis) {
  if (before.steps_with_ops == 0 || after.steps_with_ops == 0) return {};
  return compare(for_one_step(times_in(phase, before.ops), before, before.steps_with_ops, basis),
                 for_one_step(times_in(phase, after.ops), after, after.steps_with_ops, basis));
}

std::vector<NamedChange> free_details(const Run& before, const Run& after, Basis basis) {
  if (before.steps_with_free_time == 0 || after.steps_with_free_time == 0) return {};
  return compare(for_one_step(before.free_time, before, before.steps_with_free_time, basis),
                 for_one_step(after.free_time, after, after.steps_with_free_time, basis));
}

std::map<std::int64_t, TimeSplit> mean_steps(const Run& run, Basis basis) {
  std::map<std::int64_t, TimeSplit> means;
  for (const Run::Rank& rank : run.ranks) {
    const std::vector<RankStep> steps = steps_on(basis, rank);
    TimeSplit sum;
    for (const RankStep& step : steps) sum.add(step);
    if (rank.number) means[*rank.number] = sum.divided_by(std::ssize(steps));
  }
  return means;
}

std::vector<StepChange::RankChange> rank_changes(const Run& before, const Run& after, Basis basis) {
  std::vector<StepChange::RankChange> changes;
  const std::map<std::int64_t, TimeSplit> earlier = mean_steps(before, basis);
  for (const auto& [rank, now] : mean_steps(after, basis)) {
    const auto found = earlier.find(rank);
    if (found == earlier.end()) continue;
    const TimeSplit& old = found->second;
    changes.push_back(
        {rank, now.computing - old.computing, now.communication - old.communication, now.free - old.free});
  }
  if (changes.size() == 1) return {};
  std::ranges::stable_sort(changes, std::greater<>(),
                           [](const StepChange::RankChange& one) { return one.computing + one.free; });
  return changes;
}

}  // namespace

bool StepChange::Spreads::holds_change() const {
  return has_several() &&
         std::abs(after.median - before.median) <= std::max(before.high - before.low, after.high - after.low);
}

StepChange compare_steps(const Run& before, const Run& after) {
  const Basis basis = basis_of(before, after);
  std::vector<JobStep> old_steps = job_steps(before, basis);
  std::vector<JobStep> new_steps = job_steps(after, basis);
  StepChange change{.basis = basis, .ranks = rank_changes(before, after, basis)};
  change.computing = {spread_of(old_steps, &JobStep::computing), spread_of(new_steps, &JobStep::computing)};
  change.time = {spread_of(old_steps, &JobStep::time), spread_of(new_steps, &JobStep::time)};

  const TimeSplit old = middle_split(old_steps);
  const TimeSplit now = middle_split(new_steps);
  const auto rest = [](const StepSpread& whole, const TimeSplit& split) {
    return whole.median - split.computing - split.communication - split.free;
  };
  change.parts = {
      {{"computing", old.computing, now.computing}, op_details(before, after, Phase::compute, basis)},
      {{"communication", old.communication, now.communication},
       op_details(before, after, Phase::communication, basis)},
      {{"free", old.free, now.free}, free_details(before, after, basis)},
      {{"other", rest(change.time.before, old), rest(change.time.after, now)}, {}}};
  return change;
}

}  // namespace ada
