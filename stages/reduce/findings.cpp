#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <optional>

#include "core/text/text.hpp"
#include "stages/reduce/ranking.hpp"

namespace ada {
namespace {

constexpr double worth_saying = 0.05;

struct Evidence {
  const Profile& profile;
  const Ranking& ranking;

  [[nodiscard]] const EventTraits& traits(const OpTotals& totals) const {
    return profile.catalog->traits(totals.event);
  }
  [[nodiscard]] std::string owner(const OpTotals& totals) const {
    return spoken_name(profile.catalog->ops[totals.owner]);
  }
  // "Tiling of Add"
  [[nodiscard]] std::string subject(const OpTotals& totals) const {
    const std::string event = spoken_name(profile.catalog->events()[totals.event]);
    return event == owner(totals) ? event : fmt::format("{} of {}", event, owner(totals));
  }
  [[nodiscard]] double share(Nanos time) const { return fraction(time, ranking.self); }

  // The ranked row that scores highest, the earliest of equals; null if none scores above 0.
  template <class Score>
  [[nodiscard]] const OpTotals* best(Score score) const {
    const OpTotals* found = nullptr;
    Nanos highest = 0;
    for (const OpTotals& totals : profile.ops) {
      const Nanos points = is_ranked(*profile.catalog, totals.event) ? score(totals) : 0;
      if (points > highest ||
          (found != nullptr && points == highest && totals.first_index < found->first_index)) {
        found = &totals;
        highest = points;
      }
    }
    return found;
  }

  // "all in the first call of Add", "40% of it in Tiling of Add".
  [[nodiscard]] std::string where(Phase phase) const {
    const Nanos time = ranking.phases[index_of(phase)];
    const OpTotals& most =
        *best([&](const OpTotals& totals) { return traits(totals).phase == phase ? totals.self : 0; });
    if (most.self < time / 10) return "spread over many ops";
    const std::string part = most.self == time ? "all" : percent_text(fraction(most.self, time)) + " of it";
    if (phase == Phase::compile && profile.holds_first_calls && most.count == 1 && is_in_first_call(most)) {
      return fmt::format("{} in the first call of {}", part, owner(most));
    }
    return fmt::format("{} in {} ({})", part, subject(most), counted(most.count, "call"));
  }

  // Whether the owner's first call of some event is long enough to have held all of `part`.
  [[nodiscard]] bool is_in_first_call(const OpTotals& part) const {
    return std::ranges::none_of(profile.ops, [&](const OpTotals& outer) {
      return outer.owner == part.owner && outer.max >= part.total && outer.first < part.total;
    });
  }
};

std::optional<Finding> phase_finding(const Evidence& evidence, Phase phase, std::string key) {
  const Nanos time = evidence.ranking.phases[index_of(phase)];
  if (time == 0) return std::nullopt;
  const double share = evidence.share(time);
  return Finding{
      std::move(key),
      fmt::format("{} took {} of the {}, {}", activity_of(phase), percent_text(share),
                  evidence.ranking.unselected_self ? "selected spans' time" : "time", evidence.where(phase)),
      share};
}

std::optional<Finding> compiling(const Evidence& evidence) {
  return phase_finding(evidence, Phase::compile, "compile");
}

std::optional<Finding> waiting(const Evidence& evidence) {
  return phase_finding(evidence, Phase::wait, "wait");
}

std::optional<Finding> largest_phase(const Evidence& evidence) {
  // A device's phases overlap, so their shares would mislead. Its format has findings of its own.
  if (evidence.profile.catalog->ranks_device) return std::nullopt;
  PhaseTimes times = evidence.ranking.phases;
  for (const Phase phase : {Phase::compile, Phase::wait, Phase::other, Phase::compute})
    times[index_of(phase)] = 0;
  const auto* largest = std::ranges::max_element(times);
  if (*largest == 0) return std::nullopt;
  return phase_finding(evidence, static_cast<Phase>(largest - times.begin()), "phase");
}

std::optional<Finding> idleness(const Evidence& evidence) {
  const Ranking& ranking = evidence.ranking;
  if (ranking.unselected_self || evidence.profile.catalog->ranks_device) return std::nullopt;
  const double share = fraction(ranking.idle, saturating_add(ranking.idle, ranking.busy + ranking.waiting));
  return Finding{
      "idle",
      fmt::format("{} of the {} time ({}) lies between spans, in code that this profile does not cover",
                  percent_text(share), ranking.tracks > 1 ? "threads'" : "wall", duration_text(ranking.idle)),
      share};
}

Nanos later_average(const OpTotals& totals) { return (totals.total - totals.first) / (totals.count - 1); }

std::optional<Finding> warm_up(const Evidence& evidence) {
  if (!evidence.profile.holds_first_calls) return std::nullopt;
  const auto excess = [](const OpTotals& totals) {
    return totals.are_alike && totals.count > 1 && totals.first / 3 > later_average(totals)
               ? totals.first - later_average(totals)
               : 0;
  };
  const OpTotals* worst = evidence.best(excess);
  if (worst == nullptr) return std::nullopt;
  return Finding{"warm_up",
                 fmt::format("the first {} took {}, against {} for later calls", evidence.subject(*worst),
                             duration_text(worst->first), duration_text(later_average(*worst))),
                 evidence.share(excess(*worst))};
}

std::optional<Finding> outlier(const Evidence& evidence) {
  const auto usual = [](const OpTotals& totals) { return (totals.total - totals.max) / (totals.count - 1); };
  const auto excess = [&](const OpTotals& totals) {
    return totals.are_alike && totals.count > 2 && totals.max != totals.first &&
                   totals.max / 10 > usual(totals)
               ? totals.max - usual(totals)
               : 0;
  };
  const OpTotals* worst = evidence.best(excess);
  if (worst == nullptr) return std::nullopt;
  return Finding{"outlier",
                 fmt::format("one later {} took {}, against {} for the others", evidence.subject(*worst),
                             duration_text(worst->max), duration_text(usual(*worst))),
                 evidence.share(excess(*worst))};
}

}  // namespace

std::vector<Finding> find_causes(const Profile& profile, const Ranking& ranking) {
  const Evidence evidence{profile, ranking};
  std::vector<Finding> findings = profile.causes;
  for (const auto look : {compiling, waiting, largest_phase, idleness, warm_up, outlier}) {
    if (std::optional<Finding> finding = look(evidence)) findings.push_back(std::move(*finding));
  }
  std::erase_if(findings, [](const Finding& finding) { return finding.figure < worth_saying; });
  std::ranges::stable_sort(findings, std::greater<>(), &Finding::figure);
  return findings;
}

}  // namespace ada
