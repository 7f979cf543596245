#include "stages/diff/gate.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cstdlib>
#include <span>
#include <tuple>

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

std::optional<Obstacle> incompleteness(const Run& before, const Run& after) {
  constexpr const char* advice = "Profile it again, or give --allow-incomplete.";
  if (after.is_cut && !before.is_cut) return Obstacle{"AFTER is cut short, and BEFORE is whole", advice};
  if (after.inputs >= before.inputs || after.format.empty()) return std::nullopt;
  return Obstacle{fmt::format("AFTER has {}, and BEFORE {}", counted(after.inputs, "input"), before.inputs),
                  advice};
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
  if (before.format.empty() || before.format != after.format) return doubts;

  const auto has_steps = [](const Run& run) { return !run.ranks.front().steps.front().step.empty(); };
  if (diff.steps && has_steps(before) != has_steps(after))
    doubts.emplace_back("only one side has steps, so the sides are compared as wholes");
  if (before.inputs < after.inputs) {
    doubts.push_back(
        fmt::format("BEFORE has {}, and AFTER {}", counted(before.inputs, "input"), after.inputs));
  } else if (before.inputs == after.inputs && before.dumps != after.dumps) {
    doubts.push_back(fmt::format("BEFORE has {}, and AFTER {}; --dump N compares one of each",
                                 counted(before.dumps, "dump"), after.dumps));
  } else if (diff.measure == Measure::busy && before.steps_with_ops != after.steps_with_ops &&
             after.spans > 0) {
    doubts.push_back(fmt::format("busy time is a total, and BEFORE has {} where AFTER has {}",
                                 counted(before.steps_with_ops, "step"), after.steps_with_ops));
  }
  return doubts;
}

// Of the changes that go the same way as `whole`, the largest. Null if there is none.
template <class Item>
const Item* largest_along(std::span<const Item> changes, Nanos whole) {
  const auto along = [whole](const Item& change) { return whole > 0 ? change.delta() : -change.delta(); };
  const auto largest = std::ranges::max_element(changes, {}, along);
  return largest == changes.end() || along(*largest) <= 0 ? nullptr : &*largest;
}

std::string signed_text(Nanos time) { return fmt::format("{}{}", time > 0 ? "+" : "", duration_text(time)); }

std::string cause_of_change(const Diff& diff) {
  const Nanos whole = diff.after - diff.before;
  if (diff.measure == Measure::busy || !diff.steps) {
    const auto largest = std::ranges::find_if(diff.ops.changes, [whole](const Change& change) {
      return change.is_busy && (whole > 0 ? change.delta() > 0 : change.delta() < 0);
    });
    if (largest == diff.ops.changes.end()) return {};
    return fmt::format(", most of all in {} of {} ({})", spoken_name(largest->key.second),
                       spoken_name(largest->key.first), signed_text(largest->delta()));
  }
  const std::span<const StepChange::Part> parts = diff.steps->parts;
  const auto* part = largest_along(diff.measure == Measure::computing ? parts.first(1) : parts, whole);
  if (part == nullptr) return {};
  const auto* detail = largest_along<NamedChange>(part->details, whole);
  const std::string largest =
      detail == nullptr ? "" : fmt::format("{} ({})", detail->name, signed_text(detail->delta()));
  if (diff.measure == Measure::computing) return largest.empty() ? "" : ", most of all in " + largest;
  std::string name = part->name == "free" ? "free time" : part->name;
  if (part->name == "other")
    name = diff.steps->ranks.empty() ? "time outside the device's step" : "time outside the mean rank's step";
  return fmt::format(", most of all in {} ({}){}", name, signed_text(part->delta()),
                     largest.empty() ? "" : ", and there in " + largest);
}

// In a job, the rank that grew makes all others wait, which looks like communication.
std::string rank_that_grew(const Diff& diff) {
  if (diff.measure == Measure::busy || !diff.steps || diff.steps->ranks.empty() || diff.after < diff.before)
    return {};
  const auto& ranks = diff.steps->ranks;
  const auto own = [](const StepChange::RankChange& rank) { return rank.computing + rank.free; };
  const StepChange::RankChange& first = ranks.front();
  if (own(first) - own(ranks[ranks.size() / 2]) < (diff.after - diff.before) / 2) return {};
  return fmt::format(", and the {} of rank {} grew most ({})",
                     first.computing > first.free ? "computing" : "free time", first.rank,
                     signed_text(std::max(first.computing, first.free)));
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

std::string Diff::measure_title() const {
  if (measure == Measure::busy || !steps) return "busy time";
  const bool has_steps = steps->basis != StepChange::Basis::wall;
  if (measure == Measure::computing) return has_steps ? "computing time of a step" : "computing time";
  if (!has_steps) return "wall time";
  return steps->basis == StepChange::Basis::host ? "step time on the host" : "step time on the device";
}

std::string Diff::verdict() const {
  if (obstacle) return fmt::format("The runs cannot be judged: {}.", obstacle->reason);
  if (after == before) return fmt::format("The {} is the same: {}.", measure_title(), duration_text(after));
  const std::optional<double> share = growth();
  std::string size = share ? fmt::format(" by {:.1f}%", std::abs(*share) * 100) : "";
  if (size == " by 0.0%") size = " by less than 0.1%";
  const std::string change =
      fmt::format("The {} {}{}: {} → {}", measure_title(), after > before ? "grew" : "fell", size,
                  duration_text(before), duration_text(after));
  if (spreads() != nullptr && spreads()->holds_change())
    return change + ", which lies within the spread of the steps.";
  const std::string rank = rank_that_grew(*this);
  return change + (rank.empty() ? cause_of_change(*this) : rank) + '.';
}

Diff diff_runs(const Run& before, const Run& after, const GateOptions& options) {
  Diff diff{.ops = compare(before.ops, after.ops), .limit = options.limit};
  if (!before.ranks.empty() && !after.ranks.empty()) diff.steps = compare_steps(before, after);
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
  if (const std::optional<Obstacle> gap = incompleteness(before, after)) {
    // What is missing could only add to a growth.
    if (diff.outcome() == Diff::Outcome::passed && !options.allows_incomplete) {
      diff.obstacle = gap;
    } else {
      diff.warnings.push_back(gap->reason);
    }
  }
  if (diff.obstacle && !diff.limit) diff.warnings.push_back(diff.obstacle->reason);
  return diff;
}

}  // namespace ada
