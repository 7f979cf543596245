#include "stages/diff/gate.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cstdlib>
#include <map>
#include <set>
#include <tuple>
#include <utility>

#include "core/text/text.hpp"

namespace ada {
namespace {

using Obstacle = Diff::Obstacle;

std::optional<Obstacle> emptiness(const Run& run, std::string_view side, Measure measure) {
  if (run.spans == 0 && run.filtered_out > 0) {
    return Obstacle{fmt::format("the filter keeps nothing of {}", side),
                    "Check the patterns and times; without them, diff lists the ops."};
  }
  if (run.spans > 0 || (measure != Measure::busy && !run.ranks.empty())) return std::nullopt;
  return Obstacle{fmt::format("{} has no spans", side), "Check that the run was profiled."};
}

std::optional<Obstacle> mismatch(const Run& before, const Run& after) {
  if (!before.ranks.empty() && !after.ranks.empty()) return std::nullopt;
  if (before.is_about_device == after.is_about_device &&
      (before.format == after.format || before.format.empty() || after.format.empty()))
    return std::nullopt;
  const auto kind = [](const Run& run) {
    return fmt::format("the {} ({})", run.is_about_device ? "device" : "host",
                       run.format.empty() ? "an ops report" : "format " + run.format);
  };
  return Obstacle{fmt::format("the sides are of different formats: BEFORE measures {}, and AFTER {}",
                              kind(before), kind(after)),
                  "Compare a GE log with a GE log, and a capture with a capture."};
}

// A rank of AFTER with one step, which has only some of the kernels that a step of BEFORE has. Fewer kernels
// with a new type among them are a change of the program instead.
bool stops_in_first_step(const Run::Rank& before, const Run::Rank& after) {
  const double least_share = before.steps.size() > 1 ? 0.99 : 0.9;  // having fewer steps is a sign in itself
  const auto is_old = [&](const auto& type) { return before.computing.contains(type.first); };
  return !before.steps.front().step.empty() && after.steps.size() == 1 &&
         static_cast<double>(after.kernels) <
             least_share * fraction(before.kernels, std::ssize(before.steps)) &&
         std::ranges::all_of(after.computing, is_old);
}

std::optional<std::string> loss_of(const Run& before, const Run& after) {
  if (after.is_cut && !before.is_cut) return "AFTER is cut short, and BEFORE is whole";
  if (after.inputs < before.inputs && !after.format.empty())
    return fmt::format("AFTER has {}, and BEFORE {}", counted(after.inputs, "input"), before.inputs);
  std::map<std::optional<std::int64_t>, const Run::Rank*> earlier;
  for (const Run::Rank& rank : before.ranks) earlier.emplace(rank.number, &rank);
  for (const Run::Rank& rank : after.ranks) {
    const auto found = before.ranks.size() == 1 ? earlier.begin() : earlier.find(rank.number);
    if (found == earlier.end()) continue;
    const Run::Rank& old = *found->second;
    const std::string name =
        after.ranks.size() > 1 && rank.number ? fmt::format("rank {} of AFTER", *rank.number) : "AFTER";
    if (old.has_timeline && !rank.has_timeline && before.format == after.format)
      return name + " has no timeline, and BEFORE has one";
    if (!old.computing.empty() && rank.computing.empty()) return name + " has no kernels, and BEFORE has";
    if (before.format == after.format && !before.is_cut && stops_in_first_step(old, rank)) {
      return fmt::format("{} stops within its first step: it has {}, and a step of BEFORE {}", name,
                         counted(rank.kernels, "kernel"), old.kernels / std::ssize(old.steps));
    }
  }
  return std::nullopt;
}

// Without steps or iterations, a longer profile cannot be told from a slower one.
std::optional<Obstacle> unlike_lengths(const Diff& diff, const Run& before, const Run& after) {
  if (!diff.steps || diff.steps->basis != StepChange::Basis::wall) return std::nullopt;
  const auto kernels_of = [](const Run& run) {
    std::int64_t kernels = 0;
    for (const Run::Rank& rank : run.ranks) kernels += rank.kernels;
    return kernels / std::ssize(run.ranks);
  };
  const std::int64_t old = kernels_of(before);
  const std::int64_t now = kernels_of(after);
  if (std::abs(now - old) * 10 <= old) return std::nullopt;
  return Obstacle{
      fmt::format("the sides share neither steps nor iterations, and BEFORE has {} where AFTER has {}",
                  counted(old, "kernel"), now),
      "Call prof.step() in both runs, or give --iteration-at."};
}

bool has_rank_twice(const Run& run) {
  std::set<std::int64_t> seen;
  return std::ranges::any_of(
      run.ranks, [&](const Run::Rank& rank) { return rank.number && !seen.insert(*rank.number).second; });
}

std::optional<Obstacle> obstacle_of(const Diff& diff, const Run& before, const Run& after) {
  if (auto obstacle = emptiness(before, "BEFORE", diff.measure)) return obstacle;
  if (auto obstacle = emptiness(after, "AFTER", diff.measure)) return obstacle;
  if (auto obstacle = mismatch(before, after)) return obstacle;
  if (diff.before > 0 || diff.after > 0) return std::nullopt;
  return Obstacle{fmt::format("neither side has any {}", diff.measure_title()),
                  "Choose other spans or another --gate."};
}

std::vector<std::string> doubts_about(const Diff& diff, const Run& before, const Run& after) {
  std::vector<std::string> doubts;
  if (!before.levels.empty() && !after.levels.empty() && before.levels != after.levels) {
    doubts.push_back(
        fmt::format("the profiling levels differ, and so does what profiling costs: BEFORE is {}, "
                    "and AFTER {}",
                    fmt::join(before.levels, " and "), fmt::join(after.levels, " and ")));
  }
  if (before.is_cut) doubts.emplace_back("BEFORE is cut short");
  if (before.is_cut && after.is_cut) doubts.emplace_back("AFTER is cut short");
  for (const auto& [run, side] : {std::pair(&before, "BEFORE"), {&after, "AFTER"}}) {
    if (has_rank_twice(*run))
      doubts.push_back(
          fmt::format("{} has several captures of one rank, which are mixed; give one round or role", side));
  }
  if (before.format.empty() || (before.format != after.format && !diff.steps)) return doubts;

  const auto has_steps = [](const Run& run) { return !run.ranks.front().steps.front().step.empty(); };
  if (diff.steps && has_steps(before) != has_steps(after)) {
    doubts.push_back(
        fmt::format("only one side has steps, so the sides are compared {}",
                    diff.steps->basis == StepChange::Basis::wall ? "as wholes" : "by iteration"));
  }
  if (before.inputs < after.inputs) {
    doubts.push_back(
        fmt::format("BEFORE has {}, and AFTER {}", counted(before.inputs, "input"), after.inputs));
  } else if (before.inputs == after.inputs && before.dumps != after.dumps) {
    doubts.push_back(fmt::format("BEFORE has {}, and AFTER {}; --dump N compares one of each",
                                 counted(before.dumps, "dump"), after.dumps));
  } else if (diff.measure == Measure::busy &&
             before.of_steps.computing.steps != after.of_steps.computing.steps && after.spans > 0) {
    doubts.push_back(fmt::format("busy time is a total, and BEFORE has {} where AFTER has {}",
                                 counted(before.of_steps.computing.steps, "step"),
                                 after.of_steps.computing.steps));
  }
  return doubts;
}

// Gives the diff an obstacle or a warning for sides that do not cover the same work.
void weigh_completeness(const Run& before, const Run& after, bool allows_incomplete, Diff& diff) {
  if (const std::optional<std::string> loss = loss_of(before, after)) {
    // What is missing could only add to a growth.
    if (diff.outcome() == Diff::Outcome::passed && !allows_incomplete) {
      diff.obstacle = {*loss, "Profile it again, or give --allow-incomplete."};
    } else {
      diff.warnings.push_back(*loss);
    }
    return;
  }
  const std::optional<Obstacle> unlike = unlike_lengths(diff, before, after);
  if (!unlike || diff.obstacle) return;
  if (diff.limit) {
    diff.obstacle = unlike;
  } else {
    diff.warnings.push_back(unlike->reason);
  }
}

}  // namespace

std::optional<double> Diff::growth() const {
  return Comparison{.busy_before = before, .busy_after = after}.growth();
}

std::optional<Diff::Outcome> Diff::outcome() const {
  if (!limit) return std::nullopt;
  if (obstacle) return Outcome::undecided;
  return growth() && growth() <= limit ? Outcome::passed : Outcome::failed;
}

const StepChange::Spreads* Diff::spreads() const {
  if (!steps || measure == Measure::busy) return nullptr;
  return measure == Measure::step ? &steps->time : &steps->computing;
}

Diff diff_runs(const Run& before, const Run& after, const GateOptions& options) {
  Diff diff{.ops = compare(before.ops, after.ops), .limit = options.limit};
  if (!before.ranks.empty() && !after.ranks.empty()) {
    diff.steps = compare_steps(
        before, after, options.measure == Measure::computing ? &StepChange::computing : &StepChange::time);
    diff.device_before = before.device_name;
    diff.device_after = after.device_name;
    diff.shapes_differ = shapes_differ(before, after);
  }
  if (diff.steps)
    diff.measure = options.measure.value_or(options.selects_spans ? Measure::busy : Measure::step);
  if (diff.measure == Measure::busy) diff.steps.reset();
  std::tie(diff.before, diff.after) =
      diff.spreads() == nullptr ? std::pair(diff.ops.busy_before, diff.ops.busy_after)
                                : std::pair(diff.spreads()->before.median, diff.spreads()->after.median);

  diff.obstacle = obstacle_of(diff, before, after);
  if (!diff.obstacle && options.measure.value_or(diff.measure) != diff.measure) {
    diff.obstacle = {"step time and computing need a capture on each side", "Use --gate busy."};
  }
  diff.warnings = doubts_about(diff, before, after);
  weigh_completeness(before, after, options.allows_incomplete, diff);
  if (diff.obstacle && !diff.limit) diff.warnings.push_back(diff.obstacle->reason);
  return diff;
}

}  // namespace ada
