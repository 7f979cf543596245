#include "stages/diff/step_change.hpp"

#include <algorithm>
#include <cstdlib>
#include <map>
#include <numeric>
#include <optional>
#include <set>
#include <utility>

#include "stages/diff/owner_change.hpp"

namespace ada {
namespace {

using StepBasis = StepChange::Basis;

// One step over all ranks.
struct JobStep {
  Nanos time = 0;
  Nanos computing = 0;
  TimeSplit sum;
  std::int64_t ranks = 0;
};

// What of one run is compared.
struct ComparedSide {
  const Run& run;
  StepBasis basis;
  std::string kind;  // of the iterations

  // On the basis of wall time, a run is one step.
  [[nodiscard]] std::vector<RankStep> steps_of(const Run::Rank& rank) const {
    if (basis == StepBasis::iteration) {
      const auto found = rank.iterations.find(kind);
      return found == rank.iterations.end() ? std::vector<RankStep>() : found->second;
    }
    if (basis != StepBasis::wall) return rank.steps;
    RankStep whole;
    for (const RankStep& step : rank.steps) whole.add(step);
    return {whole};
  }

  // As a mean for one step of one rank. Nothing if no rank tells it.
  [[nodiscard]] std::optional<NamedTimes> mean_of(SummedTimes Breakdown::* what) const {
    if (basis == StepBasis::iteration && !run.of_iterations.contains(kind)) return std::nullopt;
    auto [times, steps] = (basis == StepBasis::iteration ? run.of_iterations.at(kind) : run.of_steps).*what;
    if (steps == 0) return std::nullopt;
    if (basis == StepBasis::wall) {
      std::int64_t all = 0;
      for (const Run::Rank& rank : run.ranks) all += std::ssize(rank.steps);
      steps = std::max<std::int64_t>(1, steps * std::ssize(run.ranks) / all);
    }
    for (auto& [name, time] : times) time /= steps;
    return std::move(times);
  }
};

template <class Test>
bool holds_for_all_steps(const Run& run, Test test) {
  return std::ranges::all_of(run.ranks,
                             [&](const Run::Rank& rank) { return std::ranges::all_of(rank.steps, test); });
}

std::set<std::string> iteration_kinds_of(const Run& run) {
  std::set<std::string> kinds;
  for (const Run::Rank& rank : run.ranks) {
    for (const auto& [kind, iterations] : rank.iterations) kinds.insert(kind);
  }
  return kinds;
}

std::vector<std::pair<ComparedSide, ComparedSide>> choices_for(const Run& before, const Run& after) {
  const auto on_both = [&](auto test) {
    return holds_for_all_steps(before, test) && holds_for_all_steps(after, test);
  };
  if (on_both([](const RankStep& step) { return !step.step.empty(); })) {
    const StepBasis basis = on_both([](const RankStep& step) { return step.host.has_value(); })
                                ? StepBasis::host
                                : StepBasis::device;
    return {{{before, basis}, {after, basis}}};
  }
  std::vector<std::pair<ComparedSide, ComparedSide>> choices;
  const std::set<std::string> old_kinds = iteration_kinds_of(before);
  const std::set<std::string> new_kinds = iteration_kinds_of(after);
  // A side without shapes may not know the kind of its iterations.
  const bool has_one_each = old_kinds.size() == 1 && new_kinds.size() == 1;
  for (const std::string& old : old_kinds) {
    for (const std::string& now : new_kinds) {
      if (old == now || (has_one_each && (old.empty() || now.empty())))
        choices.emplace_back(ComparedSide{before, StepBasis::iteration, old},
                             ComparedSide{after, StepBasis::iteration, now});
    }
  }
  if (choices.empty())
    choices.emplace_back(ComparedSide{before, StepBasis::wall}, ComparedSide{after, StepBasis::wall});
  return choices;
}

std::vector<JobStep> job_steps(const ComparedSide& side) {
  std::map<std::string, JobStep> by_name;
  for (const Run::Rank& rank : side.run.ranks) {
    for (const RankStep& step : side.steps_of(rank)) {
      JobStep& sum = by_name[step.step];
      sum.time = std::max(sum.time, side.basis == StepBasis::host ? step.host.value_or(0) : step.span);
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

std::vector<Change> details_of(const ComparedSide& before, const ComparedSide& after,
                               SummedTimes Breakdown::* what) {
  const std::optional<NamedTimes> old = before.mean_of(what);
  const std::optional<NamedTimes> now = after.mean_of(what);
  return old && now ? compare(*old, *now) : std::vector<Change>();
}

struct MeanStep {
  TimeSplit time;
  NamedTimes types;
};

std::map<std::int64_t, MeanStep> mean_steps(const ComparedSide& side) {
  std::map<std::int64_t, MeanStep> means;
  for (const Run::Rank& rank : side.run.ranks) {
    const std::vector<RankStep> steps = side.steps_of(rank);
    if (!rank.number || steps.empty()) continue;
    TimeSplit sum;
    for (const RankStep& step : steps) sum.add(step);
    MeanStep& mean = means[*rank.number] = {sum.divided_by(std::ssize(steps))};
    TimeSplit whole;
    for (const RankStep& step : rank.steps) whole.add(step);
    // An iteration has the capture's share of exchanges, and if all are of one kind, of each type.
    const double share = fraction(mean.time.computing, whole.computing);
    if (side.basis == StepBasis::iteration) mean.time.exchange = scaled(whole.exchange, share);
    if (side.basis == StepBasis::iteration && rank.iterations.size() > 1) continue;
    for (const auto& [type, time] : rank.computing)
      mean.types[type] = side.basis == StepBasis::iteration ? scaled(time, share) : time / std::ssize(steps);
  }
  return means;
}

std::vector<StepChange::RankChange> rank_changes(const ComparedSide& before, const ComparedSide& after) {
  std::vector<StepChange::RankChange> changes;
  const std::map<std::int64_t, MeanStep> earlier = mean_steps(before);
  for (const auto& [rank, mean] : mean_steps(after)) {
    const auto found = earlier.find(rank);
    if (found == earlier.end()) continue;
    const TimeSplit& old = found->second.time;
    const TimeSplit& now = mean.time;
    changes.push_back({rank, now.computing - old.computing, now.communication - old.communication,
                       now.free - old.free, now.exchange - old.exchange});
    if (mean.types.empty() || found->second.types.empty()) continue;
    const std::vector<Change> types = compare(found->second.types, mean.types);
    for (const Nanos way : {1, -1}) {
      if (const auto* type = largest_along(types, way)) changes.back().types.push_back(*type);
    }
  }
  if (changes.size() == 1) return {};
  std::ranges::stable_sort(changes, std::greater<>(), &StepChange::RankChange::own);
  return changes;
}

StepChange compare_choices(const ComparedSide& before, const ComparedSide& after) {
  std::vector<JobStep> old_steps = job_steps(before);
  std::vector<JobStep> new_steps = job_steps(after);
  StepChange change{
      .basis = before.basis, .kind = std::max(before.kind, after.kind), .ranks = rank_changes(before, after)};
  change.computing = {spread_of(old_steps, &JobStep::computing), spread_of(new_steps, &JobStep::computing)};
  change.time = {spread_of(old_steps, &JobStep::time), spread_of(new_steps, &JobStep::time)};

  const TimeSplit old = middle_split(old_steps);
  const TimeSplit now = middle_split(new_steps);
  const auto rest = [](const StepSpread& whole, const TimeSplit& split) {
    return whole.median - split.computing - split.communication - split.free;
  };
  change.components = {
      {{"computing", "", {0, old.computing}, {0, now.computing}},
       details_of(before, after, &Breakdown::computing)},
      {{"communication", "", {0, old.communication}, {0, now.communication}},
       details_of(before, after, &Breakdown::communication)},
      {{"free", "", {0, old.free}, {0, now.free}}, details_of(before, after, &Breakdown::free)},
      {{"other", "", {0, rest(change.time.before, old)}, {0, rest(change.time.after, now)}}, {}}};
  change.by_family = details_of(before, after, &Breakdown::families);
  compare_owners(before.mean_of(&Breakdown::owners).value_or(NamedTimes()),
                 after.mean_of(&Breakdown::owners).value_or(NamedTimes()), change);
  return change;
}

}  // namespace

bool StepChange::Spreads::holds_change() const {
  return has_several() && std::max(before.low, after.low) <= std::min(before.high, after.high) &&
         std::abs(after.median - before.median) <= std::max(before.high - before.low, after.high - after.low);
}

std::string StepChange::unit() const {
  if (basis == StepBasis::wall) return "run";
  if (basis != StepBasis::iteration) return "step";
  return kind.empty() || kind == "mixed" ? kind + (kind.empty() ? "" : " ") + "iteration" : kind;
}

StepChange compare_steps(const Run& before, const Run& after, StepChange::Spreads StepChange::* measure) {
  std::vector<StepChange> changes;
  for (const auto& [old, now] : choices_for(before, after)) changes.push_back(compare_choices(old, now));
  return std::move(*std::ranges::max_element(changes, {}, [measure](const StepChange& change) {
    return fraction((change.*measure).after.median, std::max<Nanos>(1, (change.*measure).before.median));
  }));
}

}  // namespace ada
