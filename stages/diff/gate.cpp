#include "stages/diff/gate.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>
#include <cstdlib>
#include <functional>
#include <utility>

#include "core/text/text.hpp"

namespace ada {
namespace {

using Obstacle = Diff::Obstacle;

// The sum over a side's ranks, divided by their number.
double mean_over_ranks(const Run& run, std::int64_t Run::Rank::* figure) {
  std::int64_t sum = 0;
  for (const Run::Rank& rank : run.ranks) sum += rank.*figure;
  return fraction(sum, std::ssize(run.ranks));
}

std::optional<Obstacle> fault_of_side(const Run& run, std::string_view side, Measure measure,
                                      bool allows_incomplete) {
  if (run.spans == 0 && run.filtered_out > 0) {
    return Obstacle{fmt::format("the filter keeps nothing of {}", side),
                    "Check the patterns and times; without them, diff lists the ops."};
  }
  if (run.spans == 0 && (measure == Measure::busy || run.ranks.empty()))
    return Obstacle{fmt::format("{} has no spans", side), "Check that the run was profiled."};
  if (run.lost_device_records && !allows_incomplete) {
    return Obstacle{fmt::format("{} lost device records, so kernels may be missing", side),
                    "Copy or profile it again, or give --allow-incomplete."};
  }
  if (run.ignores_filter) {
    return Obstacle{fmt::format("{} has a capture with only totals, which the filter cannot cut", side),
                    "Choose steps with --step, or leave out the filter."};
  }
  if (!run.repeated_rank) return std::nullopt;
  return Obstacle{
      fmt::format("{} has several captures of rank {}, and their step numbers do not show that they are "
                  "rounds of one run",
                  side, *run.repeated_rank),
      "Give a folder with the captures of one run and role."};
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
  const double least_share = before.iterations > 1 ? 0.99 : 0.9;  // having fewer steps is a sign in itself
  const auto is_old = [&](const auto& type) { return before.kernel_types.contains(type.first); };
  return after.iterations <= 1 &&
         static_cast<double>(after.kernels) < least_share * fraction(before.kernels, before.iterations) &&
         std::ranges::all_of(after.kernel_types, is_old);
}

// What AFTER lacks, which could hide a slowdown.
std::optional<std::string> loss_of(const Run& before, const Run& after) {
  if (after.is_cut && !before.is_cut) return "AFTER is cut short, and BEFORE is whole";
  if (after.ranks.size() < before.ranks.size() && !after.ranks.empty())
    return fmt::format("AFTER has {}, and BEFORE has {}", counted(std::ssize(after.ranks), "rank"),
                       before.ranks.size());
  if (before.format != after.format) return std::nullopt;
  for (const Run::Rank& rank : after.ranks) {
    const auto old = before.ranks.size() == 1
                         ? before.ranks.begin()
                         : std::ranges::find(before.ranks, rank.number, &Run::Rank::number);
    if (old == before.ranks.end()) continue;
    const std::string name =
        after.ranks.size() > 1 && rank.number ? fmt::format("rank {} of AFTER", *rank.number) : "AFTER";
    if (old->has_timeline && !rank.has_timeline) return name + " has no timeline, and BEFORE has one";
    if (!old->kernel_types.empty() && rank.kernel_types.empty())
      return name + " has no kernels, and BEFORE has";
    if (before.has_steps && !before.is_cut && stops_in_first_step(*old, rank)) {
      return fmt::format("{} stops within its first step: it has {}, and a step of BEFORE has {}", name,
                         counted(rank.kernels, "kernel"), old->kernels / old->iterations);
    }
  }
  return std::nullopt;
}

// A total grows with the length of a profile, so only totals over the same length can be compared.
struct Lengths {
  BeforeAfter counts;
  std::string_view noun;
  std::string_view advice;
};

std::optional<Lengths> different_lengths(const Diff& diff, const Run& before, const Run& after) {
  const auto of_a_rank = [&](std::int64_t Run::Rank::* figure) {
    return BeforeAfter{std::llround(mean_over_ranks(before, figure)),
                       std::llround(mean_over_ranks(after, figure))};
  };
  if (diff.iterations) {
    const BeforeAfter kernels = of_a_rank(&Run::Rank::kernels);
    if (diff.iterations->kind != whole_run || kernels.is_within_a_tenth()) return std::nullopt;
    return Lengths{
        kernels, "kernel",
        "They share no steps or iterations. Call prof.step() in both runs, or give --iteration-at."};
  }
  // An ops report does not say what it covers.
  if (before.format.empty() || after.format.empty()) return std::nullopt;
  const BeforeAfter iterations = of_a_rank(&Run::Rank::iterations);
  if (iterations.before > 0 && iterations.after > 0 && iterations.delta() != 0)
    return Lengths{iterations, before.has_steps ? "step" : "iteration",
                   "Busy time is a total. Choose as many on both sides with --step."};
  if (before.inputs != after.inputs)
    return Lengths{
        {before.inputs, after.inputs}, "input", "Busy time is a total. Give the same ranks on both sides."};
  if (before.dumps != after.dumps)
    return Lengths{{before.dumps, after.dumps},
                   "dump",
                   "Busy time is a total. Compare one dump of each side with --dump N."};
  return std::nullopt;
}

// Compares each kind of iteration that both sides have. Of those with the same work, the one that grew most
// is returned.
IterationChange worst_change(const Run& before, const Run& after, Series::Figure judged, Diff& diff) {
  const std::set<IterationKind> old_kinds = before.kinds();
  const std::set<IterationKind> new_kinds = after.kinds();
  std::vector<IterationChange> changes;
  for (const IterationKind kind : old_kinds) {
    if (new_kinds.contains(kind)) changes.push_back(compare_iterations(before, kind, after, kind, judged));
  }
  // A side without shapes may not know the kind of its iterations.
  if (changes.empty() && old_kinds.size() == 1 && new_kinds.size() == 1 &&
      std::min(*old_kinds.begin(), *new_kinds.begin()) == IterationKind::unknown)
    return compare_iterations(before, *old_kinds.begin(), after, *new_kinds.begin(), judged);
  if (changes.empty()) return compare_iterations(before, whole_run, after, whole_run, judged);

  const auto worst = std::ranges::max_element(changes, {}, [](const IterationChange& change) {
    const auto ratio = [](BeforeAfter time) { return fraction(time.after, std::max<Nanos>(1, time.before)); };
    return std::pair(!change.has_other_tokens(),
                     std::max(ratio(change.median), ratio(change.mean.value_or(change.median))));
  });
  for (const IterationChange& other : changes) {
    if (&other == &*worst || !other.tokens || !other.has_other_tokens()) continue;
    diff.caveats.push_back(
        fmt::format("The time of a {} is not compared: it has {} in BEFORE, and {} in AFTER.",
                    noun_of(other.kind, other.has_steps), counted(other.tokens->before, "token"),
                    fmt::group_digits(other.tokens->after)));
  }
  return std::move(*worst);
}

// The mean over the ranks, which is the same however a pipeline's stages share the layers.
std::optional<double> layers_of(const Run& run) {
  Amount layers;
  for (const Run::Rank& rank : run.ranks) {
    if (rank.layers) layers.add({1, *rank.layers});
  }
  return layers.count > 0 ? std::optional(fraction(layers.time, layers.count)) : std::nullopt;
}

std::optional<std::string> difference_in_work(const Run& before, const Run& after,
                                              const IterationChange& change) {
  const std::optional<double> old_layers = layers_of(before);
  const std::optional<double> new_layers = layers_of(after);
  if (old_layers && new_layers && old_layers != new_layers)
    return fmt::format("BEFORE has {:g} layers, and AFTER has {:g}", *old_layers, *new_layers);
  if (change.tokens && change.has_other_tokens()) {
    return fmt::format("the mean {} has {} in BEFORE, and {} in AFTER",
                       noun_of(change.kind, change.has_steps), counted(change.tokens->before, "token"),
                       fmt::group_digits(change.tokens->after));
  }
  const std::set<IterationKind> old_kinds = before.kinds();
  const std::set<IterationKind> new_kinds = after.kinds();
  const auto is_server = [](const std::set<IterationKind>& kinds) {
    return !kinds.empty() && !kinds.contains(IterationKind::unknown);
  };
  if (change.kind != whole_run || !is_server(old_kinds) || !is_server(new_kinds)) return std::nullopt;
  return fmt::format("BEFORE has no {}, and AFTER has no {}", noun_of(*new_kinds.begin(), false),
                     noun_of(*old_kinds.begin(), false));
}

// A setting counts only if both sides recorded it.
Table setup_differences(const Run& before, const Run& after) {
  using enum Table::Unit;
  Table table{.key = "setup",
              .title = "Differences in the setup",
              .columns = {{"name", "name", text}, {"before", "before", text}, {"after", "after", text}}};
  join_by_key(before.setup, after.setup, [&](const std::string& name, const auto* old, const auto* now) {
    if (old != nullptr && now != nullptr && *old != *now)
      table.rows.push_back(
          {name, fmt::format("{}", fmt::join(*old, "; ")), fmt::format("{}", fmt::join(*now, "; "))});
  });
  return table;
}

// The shapes that both sides run, ordered by the time that their speed cost or saved.
Table shape_differences(const Run& before, const Run& after) {
  using enum Table::Unit;
  Table table{.key = "by_shape",
              .title = "Time of one call, by type and shape",
              .columns = {{"type", "type", text},
                          {"input_shapes", "input shapes", text},
                          {"calls_before", "", count},
                          {"calls_after", "calls after", count},
                          {"before_us", "before", time},
                          {"after_us", "after", time}}};
  std::vector<Change> changes = join(before.shapes, after.shapes);
  std::erase_if(changes, [](const Change& row) {
    return row.detail.empty() || row.before.count == 0 || row.after.count == 0 ||
           row.before.each() == row.after.each();
  });
  std::ranges::stable_sort(changes, std::greater<>(),
                           [](const Change& row) { return std::abs(row.from_speed()); });
  for (const auto& [type, shapes, old, now] : changes)
    table.rows.push_back({type, shapes, old.count, now.count, old.each(), now.each()});
  return table;
}

// Returns why the sides do not do the same work, if they do not.
std::optional<std::string> compare_captures(const Run& before, const Run& after, Diff& diff) {
  diff.device_before = before.device_name;
  diff.device_after = after.device_name;
  diff.shapes_differ = shapes_differ(before, after);
  diff.setup = setup_differences(before, after);
  diff.by_shape = shape_differences(before, after);
  IterationChange change = worst_change(
      before, after, diff.measure == Measure::computing ? Series::Figure::computing : Series::Figure::usual,
      diff);
  // A total covers all iterations, and not only those with the token counts that both sides have.
  if (diff.measure == Measure::busy) change.shared_token_counts = 0;

  const std::optional<std::string> reason = difference_in_work(before, after, change);
  if (reason) {
    diff.same_work = false;
  } else if (layers_of(before) && layers_of(after) && change.tokens &&
             (!diff.shapes_differ || change.shared_token_counts > 0)) {
    diff.same_work = true;
  }
  const std::int64_t old_tokens = before.spread_of({change.kind, Series::Figure::tokens}).median;
  const std::int64_t new_tokens = after.spread_of({change.kind, Series::Figure::tokens}).median;
  if ((old_tokens > 0) != (new_tokens > 0)) {
    diff.work_warning =
        fmt::format("The runs may not do the same work: {} has {}, and the tokens of {} are not known. ",
                    old_tokens > 0 ? "BEFORE" : "AFTER", counted(old_tokens + new_tokens, "token"),
                    old_tokens > 0 ? "AFTER" : "BEFORE");
  }
  if (diff.measure == Measure::busy) return reason;
  diff.judged = change.median;
  diff.iterations = std::move(change);
  for (const auto& [run, side] : {std::pair(&before, "BEFORE"), {&after, "AFTER"}}) {
    if (std::string stalls = stalls_text(*run, side); !stalls.empty())
      diff.caveats.push_back(std::move(stalls));
    if (run->has_other_devices)
      diff.caveats.push_back(fmt::format(
          "{} has several devices in one capture. The one with the most kernels is compared.", side));
  }
  return reason;
}

std::optional<Obstacle> obstacle_of(const Diff& diff, const Run& before, const Run& after,
                                    const GateOptions& options) {
  if (auto obstacle = fault_of_side(before, "BEFORE", diff.measure, options.allows_incomplete))
    return obstacle;
  if (auto obstacle = fault_of_side(after, "AFTER", diff.measure, options.allows_incomplete)) return obstacle;
  if (auto obstacle = mismatch(before, after)) return obstacle;
  if (options.measure.value_or(diff.measure) != diff.measure)
    return Obstacle{"step time and computing need a capture on each side", "Use --gate busy."};
  if (diff.judged.before > 0 || diff.judged.after > 0) return std::nullopt;
  return Obstacle{fmt::format("neither side has any {}", diff.measure_title()),
                  "Choose other spans or another --gate."};
}

std::vector<std::string> warnings_about(const Diff& diff, const Run& before, const Run& after) {
  std::vector<std::string> warnings;
  for (const Table::Cells& row : diff.setup.rows) {
    if (std::get<std::string>(row[0]) != level_setting) continue;
    warnings.push_back(fmt::format(
        "the profiling levels differ, and so does the cost of profiling: BEFORE is {}, and AFTER is {}",
        std::get<std::string>(row[1]), std::get<std::string>(row[2])));
  }
  if (before.is_cut) warnings.emplace_back("BEFORE is cut short");
  if (before.is_cut && after.is_cut) warnings.emplace_back("AFTER is cut short");
  if (!diff.iterations) return warnings;
  if (before.has_steps != after.has_steps) {
    warnings.push_back(fmt::format("only one side has steps, so the sides are compared {}",
                                   diff.iterations->kind == whole_run ? "as wholes" : "by iteration"));
  }
  if (before.ranks.size() < after.ranks.size())
    warnings.push_back(fmt::format("BEFORE has {}, and AFTER has {}",
                                   counted(std::ssize(before.ranks), "rank"), after.ranks.size()));
  return warnings;
}

// Gives the diff an obstacle or a warning for sides that are not equally complete. What AFTER lacks could
// only add to a growth, so a gate that fails in spite of it stays failed.
void check_completeness(const Run& before, const Run& after, bool allows_incomplete, Diff& diff) {
  const std::optional<Lengths> lengths = different_lengths(diff, before, after);
  diff.are_totals_comparable = !lengths;
  if (diff.obstacle) return;
  const bool may_judge = allows_incomplete || diff.outcome() == Diff::Outcome::failed;
  if (const std::optional<std::string> loss = loss_of(before, after)) {
    if (diff.limit && !may_judge) {
      diff.obstacle = {*loss, "Profile it again, or give --allow-incomplete."};
      return;
    }
    diff.warnings.push_back(*loss);
  }
  if (!lengths) return;
  const std::string reason =
      fmt::format("the sides differ in length: BEFORE has {}, and AFTER has {}",
                  counted(lengths->counts.before, lengths->noun), fmt::group_digits(lengths->counts.after));
  if (may_judge && lengths->counts.delta() < 0) {
    diff.warnings.push_back(reason);
  } else {
    diff.obstacle = {reason, std::string(lengths->advice)};
  }
}

}  // namespace

std::optional<Diff::Outcome> Diff::outcome() const {
  if (!limit) return std::nullopt;
  if (obstacle) return Outcome::undecided;
  const bool has_mean_grown = iterations && iterations->mean && iterations->mean->grew_beyond(*limit);
  return judged.grew_beyond(*limit) || has_mean_grown ? Outcome::failed : Outcome::passed;
}

Diff diff_runs(const Run& before, const Run& after, const GateOptions& options) {
  Diff diff{.ops = compare(before.ops, after.ops), .limit = options.limit};
  diff.judged = diff.ops.busy;
  std::optional<std::string> other_work;
  if (!before.ranks.empty() && !after.ranks.empty()) {
    diff.measure = options.measure.value_or(options.selects_spans ? Measure::busy : Measure::step);
    other_work = compare_captures(before, after, diff);
  }
  diff.obstacle = obstacle_of(diff, before, after, options);
  // A faulty side may only seem to have other layers.
  diff.has_faulty_side = diff.obstacle.has_value();
  if (diff.has_faulty_side) diff.same_work.reset();
  if (!diff.obstacle && other_work)
    diff.obstacle = {"the runs do not do the same work: " + *other_work,
                     "Profile the same model on the same input on both sides."};
  diff.warnings = warnings_about(diff, before, after);
  check_completeness(before, after, options.allows_incomplete, diff);
  if (diff.obstacle && !diff.limit) diff.warnings.push_back(diff.obstacle->reason);
  return diff;
}

}  // namespace ada
