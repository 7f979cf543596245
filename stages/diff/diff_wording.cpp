#include <fmt/format.h>

#include <algorithm>
#include <cstdlib>
#include <utility>

#include "core/text/text.hpp"
#include "stages/breakdown/summary.hpp"
#include "stages/diff/gate.hpp"

// What a Diff says to people.
namespace ada {
namespace {

constexpr std::array<std::string_view, 3> diff_part_titles{"Computing", "Communication, not overlapped",
                                                           "Idle"};
constexpr std::array<std::string_view, 3> diff_part_nouns{"computing", "communication", "idle time"};
// The verdict leads with the mean if that grew by this much more than the median.
constexpr double notable_mean_growth = 0.05;

// A GPU kernel's name may fill many lines. The tables have all of it.
std::string name_in_sentence(std::string_view name) {
  constexpr std::size_t longest = 100;
  if (name.size() <= longest) return std::string(name);
  std::size_t head = longest / 2;
  std::size_t tail = name.size() - (longest / 4);
  while (head > 0 && continues_character(name[head])) --head;
  while (tail < name.size() && continues_character(name[tail])) ++tail;
  return fmt::format("{}…{}", name.substr(0, head), name.substr(tail));
}

std::string change_phrase(std::string_view name, Nanos change) {
  return fmt::format("{} ({}{})", name_in_sentence(name), change > 0 ? "+" : "", duration_text(change));
}

std::string times_phrase(BeforeAfter time) {
  return fmt::format("{} → {}", duration_text(time.before), duration_text(time.after));
}

std::string growth_phrase(BeforeAfter time) {
  const std::optional<double> share = time.growth();
  const std::string size = share ? fmt::format(" by {:.1f}%", std::abs(*share) * 100) : "";
  return size == " by 0.0%" ? " by less than 0.1%" : size;
}

std::string noun_in(const IterationChange& change) { return noun_of(change.kind, change.has_steps); }

// Whether a third of the computing is in types that only one side has, so that only families compare.
bool runs_other_kernels(const Diff& diff, const IterationChange::Part& computing) {
  Nanos vanished = 0;
  Nanos added = 0;
  for (const Change& type : computing.names) {
    if (type.after.time == 0) vanished = saturating_add(vanished, type.before.time);
    if (type.before.time == 0) added = saturating_add(added, type.after.time);
  }
  return diff.crosses_vendors() || (vanished > computing.before.time / 3 && added > computing.after.time / 3);
}

// The user's op if both sides tell it. Kernels of different cards have other names, but the same families.
std::string computing_phrase(const Diff& diff, const IterationChange& change, Nanos direction) {
  if (const Change* op = largest_along(change.by_op, direction); op != nullptr && !op->name.starts_with('('))
    return change_phrase(op->name, op->delta()) +
           (op->detail.empty() ? "" : ", mainly from " + name_in_sentence(op->detail));
  const IterationChange::Part& computing = change.parts.front();
  const bool by_family = runs_other_kernels(diff, computing);
  const Change* largest = largest_along(by_family ? computing.categories : computing.names, direction);
  if (largest == nullptr) return {};
  return change_phrase(by_family ? label_of(TimePart::computing, largest->name) : largest->name,
                       largest->delta());
}

// In a job, one rank's work sets how long all others wait, which looks like communication.
std::string rank_sentence(const Diff& diff, const IterationChange& change) {
  const auto& ranks = change.ranks;
  if (ranks.empty()) return {};
  const Nanos way = diff.judged.delta() > 0 ? 1 : -1;
  const IterationChange::RankChange& rank = way > 0 ? ranks.front() : ranks.back();
  const IterationChange::RankChange& usual = ranks[way > 0 ? ranks.size() / 2 : (ranks.size() - 1) / 2];
  if (way * (rank.own() - usual.own()) < way * diff.judged.delta() / 2 || way * rank.own() <= 0) return {};
  const Nanos computing = rank.time.computing - rank.time.exchange;
  const bool is_computing = diff.measure == Measure::computing || way * computing > way * rank.time.free;
  const Change* type = is_computing && !runs_other_kernels(diff, change.parts.front())
                           ? largest_along(rank.types, way)
                           : nullptr;
  const std::string subject =
      fmt::format("The {} of rank {} {} most", is_computing ? "computing" : "idle time", rank.rank,
                  way > 0 ? "grew" : "fell");
  return fmt::format(" {}{}.", change_phrase(subject, is_computing ? computing : rank.time.free),
                     type == nullptr ? "" : ", above all in " + change_phrase(type->name, type->delta()));
}

std::string cause_sentence(const Diff& diff, const IterationChange& change) {
  if (std::string rank = rank_sentence(diff, change); !rank.empty()) return rank;
  const IterationChange::Part* part = diff.measure == Measure::computing
                                          ? change.parts.data()
                                          : largest_along(change.parts, diff.judged.delta());
  // The parts are means, which one slow iteration can move against the median.
  if (part == nullptr || (part->delta() > 0) != (diff.judged.delta() > 0)) return {};
  const auto index = static_cast<std::size_t>(part - change.parts.data());
  std::string detail = index == 0 ? computing_phrase(diff, change, part->delta()) : "";
  // Each vendor has its own names for collectives and calls.
  const Change* largest =
      largest_along(diff.crosses_vendors() ? part->categories : part->names, part->delta());
  if (index > 0 && largest != nullptr && std::abs(largest->delta()) >= std::abs(part->delta()) / 5)
    detail = change_phrase(
        diff.crosses_vendors() ? label_of(static_cast<TimePart>(index), largest->name) : largest->name,
        largest->delta());
  return fmt::format(" The largest {} is in {}{}.", part->delta() > 0 ? "increase" : "decrease",
                     change_phrase(diff_part_nouns[index], part->delta()),
                     detail.empty() ? "" : ", above all in " + detail);
}

std::string busy_verdict(const Diff& diff) {
  const Nanos whole = diff.judged.delta();
  const auto largest = std::ranges::find_if(diff.ops.changes, [whole](const OpChange& change) {
    return change.is_busy && (whole > 0 ? change.delta() > 0 : change.delta() < 0);
  });
  std::string text = fmt::format("The busy time {}{}: {}.", whole > 0 ? "grew" : "fell",
                                 growth_phrase(diff.judged), times_phrase(diff.judged));
  if (largest == diff.ops.changes.end()) return text;
  return fmt::format(
      "{} The largest {} is in {}.", text, whole > 0 ? "increase" : "decrease",
      change_phrase(fmt::format("{} of {}", spoken_name(largest->detail), spoken_name(largest->name)),
                    largest->delta()));
}

std::string mean_title(const Diff& diff, const IterationChange& change) {
  return fmt::format("mean {}{} time{}", noun_in(change),
                     diff.measure == Measure::computing ? "'s computing" : "",
                     change.is_mean_on_host ? " on the host" : "");
}

// Stalls that recur leave the median as it was.
std::string mean_verdict(const Diff& diff, const IterationChange& change) {
  if (!change.mean) return {};
  const double median_growth = diff.judged.growth().value_or(1);
  const bool fails_alone =
      diff.limit && change.mean->grew_beyond(*diff.limit) && !diff.judged.grew_beyond(*diff.limit);
  if (!fails_alone && !change.mean->grew_beyond(std::max(0.0, median_growth) + notable_mean_growth))
    return {};
  const auto& [old, now] = change.spreads;
  const std::string_view side = now.count < Spread::fewest_to_trim ? " of BEFORE" : " of AFTER";
  const std::string trimmed =
      std::max(old.count, now.count) < Spread::fewest_to_trim
          ? ""
          : fmt::format(", without the slowest one{}",
                        std::min(old.count, now.count) < Spread::fewest_to_trim ? side : "");
  return fmt::format("The {} grew{}: {}{}. ", mean_title(diff, change), growth_phrase(*change.mean),
                     times_phrase(*change.mean), trimmed);
}

std::string median_sentence(const Diff& diff, const IterationChange& change) {
  const bool is_slower = diff.judged.delta() > 0;
  if (diff.measure == Measure::computing)
    return fmt::format("The {} {}{}: {}.", diff.measure_title(), is_slower ? "grew" : "fell",
                       growth_phrase(diff.judged), times_phrase(diff.judged));
  const std::string noun = noun_in(change);
  const std::string_view indefinite = noun.starts_with('i') ? "An" : "A";
  const std::string_view article = change.kind == whole_run ? "The" : indefinite;
  // On other work, the times say nothing of which card is faster.
  if (!diff.work_warning.empty() && diff.crosses_vendors()) {
    return fmt::format("{} {} takes {} on the {}, and {} on the {}.", article, noun,
                       duration_text(diff.judged.before), diff.device_before,
                       duration_text(diff.judged.after), diff.device_after);
  }
  return fmt::format(
      "{} {} is {}{}{}: {}.", article, noun, is_slower ? "slower" : "faster", growth_phrase(diff.judged),
      diff.crosses_vendors() ? fmt::format(" on the {} than on the {}", diff.device_after, diff.device_before)
                             : "",
      times_phrase(diff.judged));
}

std::string change_verdict(const Diff& diff) {
  const BeforeAfter judged = diff.judged;
  const std::string mean = diff.iterations ? mean_verdict(diff, *diff.iterations) : "";
  if (judged.delta() == 0)
    return fmt::format("{}The {} is the same: {}.", mean, diff.measure_title(), duration_text(judged.after));
  if (!diff.iterations) return busy_verdict(diff);
  const std::string cause = diff.iterations->is_within_spread() ? " That is within the spread of the times."
                                                                : cause_sentence(diff, *diff.iterations);
  if (mean.empty()) return median_sentence(diff, *diff.iterations) + cause;
  return fmt::format("{}The {} is {}.{}", mean, diff.measure_title(), times_phrase(judged),
                     judged.grew_beyond(notable_mean_growth) ? cause : "");
}

// The parts, each with the categories that changed most.
std::vector<Change> breakdown_lines(const IterationChange& change) {
  constexpr std::size_t most_categories = 4;
  std::vector<Change> lines;
  for (std::size_t index = 0; index < change.parts.size(); ++index) {
    const IterationChange::Part& part = change.parts[index];
    if (part.before.time == 0 && part.after.time == 0) continue;
    lines.push_back({std::string(diff_part_titles[index]), "", part.before, part.after});
    if (part.categories.size() == 1 && part.categories[0].name == category::unsplit) continue;
    Change rest{"  the rest", "", part.before, part.after};
    for (std::size_t i = 0; i < std::min(most_categories, part.categories.size()); ++i) {
      const Change& detail = part.categories[i];
      lines.push_back({fmt::format("  {}", label_of(static_cast<TimePart>(index), detail.name)), "",
                       detail.before, detail.after});
      rest.before.time -= detail.before.time;
      rest.after.time -= detail.after.time;
    }
    // Means are rounded, so a few nanoseconds may remain.
    if (!part.categories.empty() && std::max(rest.before.time, rest.after.time) > microsecond / 10)
      lines.push_back(rest);
  }
  return lines;
}

}  // namespace

std::string noun_of(IterationKind kind, bool has_steps) {
  if (kind == whole_run) return "run";
  if (kind == IterationKind::unknown && has_steps) return "step";
  return kind == IterationKind::mixed ? "mixed batch" : std::string(name_of(kind));
}

// All ranks of a job wait while one stalls, so the rank with the most stalled time has seen them all.
std::string stalls_text(const Run& run, std::string_view side) {
  const Amount stalls =
      std::ranges::max_element(run.ranks, {}, [](const Run::Rank& rank) { return rank.stalls.time; })->stalls;
  if (stalls.count == 0) return {};
  std::string text = fmt::format("{} has {} of {}{}. The median and the tables leave stalls out.", side,
                                 counted(stalls.count, "stall"), duration_text(stalls.time),
                                 stalls.count > 1 ? " in all" : "");
  const Run::WorstStall& worst = run.worst_stall;
  std::string where = run.ranks.size() > 1 && worst.rank ? fmt::format(" on rank {}", *worst.rank) : "";
  if (!worst.call.empty()) where += " in " + name_in_sentence(worst.call);
  if (!worst.next_kernel.empty()) where += " before the kernel " + name_in_sentence(worst.next_kernel);
  return where.empty()
             ? text
             : fmt::format("{} {} happens{}.", text, stalls.count > 1 ? "The longest" : "It", where);
}

std::string Diff::measure_title() const {
  if (!iterations) return "busy time";
  if (iterations->kind == whole_run) return measure == Measure::computing ? "computing time" : "wall time";
  return fmt::format("median {}{} time", noun_in(*iterations),
                     measure == Measure::computing ? "'s computing" : "");
}

std::string Diff::outcome_text() const {
  if (!limit) return {};
  if (obstacle) return "The gate cannot judge. " + obstacle->advice;
  if (outcome() == Outcome::passed)
    return fmt::format("The gate passed. It allows {:g}% of growth.", *limit * 100);
  return fmt::format(
      "The {} grew by more than the {:g}% that --fail-above allows.",
      judged.grew_beyond(*limit) || !iterations ? measure_title() : mean_title(*this, *iterations),
      *limit * 100);
}

std::string Diff::verdict() const {
  if (obstacle && same_work == false) return fmt::format("T{}.", obstacle->reason.substr(1));
  if (obstacle) return fmt::format("The runs cannot be judged: {}.", obstacle->reason);
  return work_warning + change_verdict(*this);
}

std::string Diff::spread_text() const {
  if (!iterations || has_faulty_side) return {};
  const std::string noun = noun_in(*iterations);
  if (iterations->shared_token_counts > 0) {
    return fmt::format(
        "The sides have different mixes of token counts. They are compared at the {} that both have.",
        counted(iterations->shared_token_counts, "token count"));
  }
  if (!iterations->has_spread()) return {};
  const auto side = [&](const Spread& spread) {
    const std::string low = duration_text(spread.low);
    const std::string high = duration_text(spread.high);
    return fmt::format("{} of {}", counted(spread.count, noun == "mixed batch" ? "iteration" : noun),
                       low == high ? low : low + " to " + high);
  };
  const auto& [old, now] = iterations->spreads;
  return fmt::format("BEFORE has {}, and AFTER has {}.{}", side(old), side(now),
                     std::max(old.count, now.count) < 5
                         ? ""
                         : " A range of five or more leaves out the fastest and the slowest fifth.");
}

std::vector<std::string> Diff::remarks() const {
  if (has_faulty_side) return {};
  std::vector<std::string> sentences = caveats;
  if (!iterations) return sentences;
  if (shapes_differ && !same_work)
    sentences.emplace_back("The shapes of the matmuls differ, so the sides may not do the same work.");
  const IterationChange::Part& computing = iterations->parts.front();
  const bool has_other_kernels = runs_other_kernels(*this, computing);
  const bool has_moved =
      !iterations->by_op.empty() && std::abs(iterations->by_op.front().delta()) > judged.before / 100;
  for (const Nanos direction : {1, -1}) {
    const std::string phrase = computing_phrase(*this, *iterations, direction);
    if ((has_other_kernels || has_moved) && !obstacle && !phrase.empty() &&
        verdict().find(phrase) == std::string::npos)
      sentences.push_back(fmt::format("Computing {} most in {}.", direction > 0 ? "grew" : "fell", phrase));
  }
  return sentences;
}

std::vector<Table> Diff::tables() const {
  std::vector<Table> all{setup};
  if (iterations && !has_faulty_side) {
    const std::string per = iterations->kind == whole_run ? "in the run" : "per " + noun_in(*iterations);
    const auto add = [&](const char* key, const std::string& title, const std::vector<Change>& changes) {
      all.push_back(changes_table(key, title, changes, crosses_vendors() ? device_before : "before",
                                  crosses_vendors() ? device_after : "after"));
    };
    const auto& [computing, communication, free] = iterations->parts;
    const std::string_view mean = iterations->kind == whole_run ? "" : " (mean)";
    add("breakdown", fmt::format("Time {}{}", per, iterations->ranks.empty() ? mean : " (mean of all ranks)"),
        breakdown_lines(*iterations));
    all.push_back(ranks_table());
    add("by_op", fmt::format("Kernels {}, by op", per), iterations->by_op);
    add("by_module", fmt::format("Kernels {}, by module", per), iterations->by_module);
    if (!runs_other_kernels(*this, computing))
      add("by_type", fmt::format("Computing {}, by kernel type", per), computing.names);
    if (!crosses_vendors())
      add("communication", fmt::format("Communication {}, not overlapped", per), communication.names);
    // A name that only repeats its category is in the breakdown already.
    if (free.names.size() > free.categories.size() ||
        std::ranges::any_of(free.names, [](const Change& row) { return row.name.ends_with(')'); }))
      add("free", fmt::format("Idle time {}, by place", per), free.names);
  }
  all.push_back(by_shape);
  std::erase_if(all, [](const Table& table) { return table.rows.empty(); });
  return all;
}

Table Diff::ranks_table() const {
  using enum Table::Unit;
  Table table{.key = "ranks",
              .title = "Differences by rank",
              .columns = {{"rank", "rank", count},
                          {"computing_change_us", "computing", time},
                          {"communication_change_us", "communication", time},
                          {"free_change_us", "idle", time}}};
  if (!iterations) return table;
  for (const IterationChange::RankChange& rank : iterations->ranks)
    table.rows.push_back({rank.rank, rank.time.computing, rank.time.communication, rank.time.free});
  return table;
}

}  // namespace ada
