#include <fmt/core.h>

#include <algorithm>
#include <cstdlib>
#include <span>

#include "core/text/text.hpp"
#include "stages/diff/gate.hpp"

// What a Diff says to people.
namespace ada {
namespace {

std::string signed_text(Nanos time) { return fmt::format("{}{}", time > 0 ? "+" : "", duration_text(time)); }

std::string change_phrase(const Change& change) {
  return fmt::format("{} ({})", change.name, signed_text(change.delta()));
}

std::string with_article(const std::string& noun) { return (noun.starts_with('i') ? "an " : "a ") + noun; }

std::string op_phrase(const StepChange::OpChange& op) {
  if (op.module.empty()) return change_phrase(op);
  const bool is_all = std::abs(op.in_module) >= std::abs(op.delta()) / 10 * 9;
  if (is_all) return fmt::format("{} of {}", change_phrase(op), op.module);
  return fmt::format("{} ({}, {} of it in {})", op.name, signed_text(op.delta()), signed_text(op.in_module),
                     op.module);
}

// The user's op if both sides tell it. Kernels of different cards have other names, but the same families.
std::string computing_phrase(const Diff& diff, const StepChange& steps, Nanos way) {
  if (const auto* op = largest_along(steps.by_op, way); op != nullptr && !op->name.starts_with('('))
    return op_phrase(*op);
  std::vector<Change> families = steps.by_family;
  std::erase_if(families, [](const Change& family) { return family.name == "communication"; });
  const auto* largest =
      largest_along(diff.runs_other_kernels() ? families : steps.components.front().details, way);
  return largest == nullptr ? "" : change_phrase(*largest);
}

std::string component_phrase(const Diff& diff, const StepChange& steps,
                             const StepChange::Component& component) {
  const Nanos change = component.delta();
  const auto* detail = largest_along(component.details, change);
  std::string largest;
  if (component.name == "computing") {
    largest = computing_phrase(diff, steps, change);
  } else if (detail != nullptr && std::abs(detail->delta()) >= std::abs(change) / 5 &&
             !(diff.crosses_vendors() && component.name == "communication")) {
    largest = change_phrase(*detail);
  }
  return fmt::format("{} ({}){}", component.name == "free" ? "free time" : component.name,
                     signed_text(change), largest.empty() ? "" : ", and there in " + largest);
}

std::string cause_of_change(const Diff& diff) {
  const Nanos whole = diff.after - diff.before;
  if (diff.measure == Measure::busy || !diff.steps) {
    const auto largest = std::ranges::find_if(diff.ops.changes, [whole](const OpChange& change) {
      return change.is_busy && (whole > 0 ? change.delta() > 0 : change.delta() < 0);
    });
    if (largest == diff.ops.changes.end()) return {};
    return fmt::format(", most of all in {} of {} ({})", spoken_name(largest->detail),
                       spoken_name(largest->name), signed_text(largest->delta()));
  }
  const StepChange& steps = *diff.steps;
  if (diff.measure == Measure::computing) {
    const std::string largest = computing_phrase(diff, steps, whole);
    return largest.empty() ? "" : ", most of all in " + largest;
  }
  const std::span<const StepChange::Component> all = steps.components;
  const auto* largest = largest_along(all, whole);
  if (largest == nullptr) return {};
  if (largest != &all.back()) return ", most of all in " + component_phrase(diff, steps, *largest);
  // The rest has no details, so the next one says more.
  const auto* next = largest_along(all.first(all.size() - 1), whole);
  return fmt::format(", most of all in time outside the {}'s step ({}){}",
                     steps.ranks.empty() ? "device" : "mean rank", signed_text(largest->delta()),
                     next == nullptr || std::abs(next->delta()) < std::abs(whole) / 10
                         ? ""
                         : ", then in " + component_phrase(diff, steps, *next));
}

// In a job, one rank's work sets how long all others wait, which looks like communication.
std::string rank_that_changed(const Diff& diff) {
  if (diff.measure == Measure::busy || !diff.steps || diff.steps->ranks.empty()) return {};
  const auto& ranks = diff.steps->ranks;
  const Nanos way = diff.after > diff.before ? 1 : -1;
  const StepChange::RankChange& rank = way > 0 ? ranks.front() : ranks.back();
  const StepChange::RankChange& usual = ranks[way > 0 ? ranks.size() / 2 : (ranks.size() - 1) / 2];
  if (way * (rank.own() - usual.own()) < way * (diff.after - diff.before) / 2) return {};
  const Nanos computing = rank.computing - rank.exchange;
  const bool is_computing = diff.measure == Measure::computing || way * computing > way * rank.free;
  const auto* type = is_computing && !diff.runs_other_kernels() ? largest_along(rank.types, way) : nullptr;
  return fmt::format(", and the {} of rank {} {} most ({}){}", is_computing ? "computing" : "free time",
                     rank.rank, way > 0 ? "grew" : "fell", signed_text(is_computing ? computing : rank.free),
                     type == nullptr ? "" : ", above all in " + change_phrase(*type));
}

std::string size_of_change(const Diff& diff) {
  const std::optional<double> share = diff.growth();
  std::string size = share ? fmt::format(" by {:.1f}%", std::abs(*share) * 100) : "";
  if (size == " by 0.0%") size = " by less than 0.1%";
  const std::string times = fmt::format("{} → {}", duration_text(diff.before), duration_text(diff.after));
  if (diff.measure != Measure::step || !diff.steps)
    return fmt::format("The {} {}{}: {}", diff.measure_title(), diff.after > diff.before ? "grew" : "fell",
                       size, times);

  const StepChange::Basis basis = diff.steps->basis;
  std::string subject = basis == StepChange::Basis::wall ? "the run" : with_article(diff.steps->unit());
  subject[0] = static_cast<char>(subject[0] - 'a' + 'A');
  const bool is_step = basis == StepChange::Basis::host || basis == StepChange::Basis::device;
  return fmt::format(
      "{} is {}{}{}: {}{}", subject, diff.after > diff.before ? "slower" : "faster", size,
      diff.crosses_vendors() ? fmt::format(" on the {} than on the {}", diff.device_after, diff.device_before)
                             : "",
      times,
      is_step ? fmt::format(" on the {}", StepChange::basis_names[static_cast<std::size_t>(basis)]) : "");
}

}  // namespace

bool Diff::runs_other_kernels() const {
  if (!steps || crosses_vendors()) return crosses_vendors();
  const StepChange::Component& computing = steps->components.front();
  Nanos vanished = 0;
  Nanos added = 0;
  for (const Change& type : computing.details) {
    if (type.after.time == 0) vanished = saturating_add(vanished, type.before.time);
    if (type.before.time == 0) added = saturating_add(added, type.after.time);
  }
  return vanished > computing.before.time / 2 && added > computing.after.time / 2;
}

std::string Diff::measure_title() const {
  if (measure == Measure::busy || !steps) return "busy time";
  if (steps->basis == StepChange::Basis::wall)
    return measure == Measure::computing ? "computing time" : "wall time";
  if (measure == Measure::computing) return "computing time of " + with_article(steps->unit());
  if (steps->basis == StepChange::Basis::iteration) return "time of " + with_article(steps->unit());
  return steps->basis == StepChange::Basis::host ? "step time on the host" : "step time on the device";
}

std::string Diff::verdict() const {
  if (obstacle) return fmt::format("The runs cannot be judged: {}.", obstacle->reason);
  if (after == before) return fmt::format("The {} is the same: {}.", measure_title(), duration_text(after));
  if (spreads() != nullptr && spreads()->holds_change() && steps)
    return fmt::format("{}, which lies within the spread of the {}s.", size_of_change(*this), steps->unit());
  const std::string rank = rank_that_changed(*this);
  return size_of_change(*this) + (rank.empty() ? cause_of_change(*this) : rank) + '.';
}

std::vector<std::string> Diff::remarks() const {
  std::vector<std::string> sentences;
  if (!steps) return sentences;
  if (shapes_differ)
    sentences.emplace_back("The shapes of the matmuls differ, so the sides do not do the same work.");
  const StepChange::Component& computing = steps->components.front();
  const std::string grew = computing_phrase(*this, *steps, 1);
  const std::string fell = computing_phrase(*this, *steps, -1);
  const bool has_moved = !steps->by_op.empty() && std::abs(steps->by_op.front().delta()) > before / 100;
  if ((runs_other_kernels() || has_moved) && !(grew.empty() && fell.empty())) {
    sentences.push_back(fmt::format("Computing goes from {} to {}.{}{}", duration_text(computing.before.time),
                                    duration_text(computing.after.time),
                                    grew.empty() ? "" : " It grows most in " + grew + '.',
                                    fell.empty() ? "" : " It falls most in " + fell + '.'));
  }
  if (runs_other_kernels() && steps->by_op.empty())
    sentences.emplace_back(
        "Not both sides tell which op issued each kernel, so they are compared by family.");
  return sentences;
}

std::vector<Table> Diff::tables() const {
  if (!steps) return {};
  const auto table = [this](const char* key, const char* title, const std::vector<Change>& changes) {
    return changes_table(key, fmt::format("Kernels in {}, by {}", with_article(steps->unit()), title),
                         changes, crosses_vendors() ? device_before : "before",
                         crosses_vendors() ? device_after : "after");
  };
  return {table("by_op", "op", {steps->by_op.begin(), steps->by_op.end()}),
          table("by_module", "module", steps->by_module), table("by_family", "family", steps->by_family)};
}

Table Diff::ranks_table() const {
  using enum Table::Unit;
  Table table{.key = "ranks",
              .title = "Differences by rank",
              .columns = {{"rank", "rank", count},
                          {"computing_change_us", "computing", time},
                          {"communication_change_us", "communication", time},
                          {"free_change_us", "free", time}}};
  if (!steps) return table;
  for (const StepChange::RankChange& rank : steps->ranks)
    table.rows.push_back({rank.rank, rank.computing, rank.communication, rank.free});
  return table;
}

}  // namespace ada
