#include "stages/reduce/verdict.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "core/text/text.hpp"

namespace ada {
namespace {

// The owner with the most time at work, as opposed to waiting for the device.
Verdict::Line busiest_owner(const Profile& profile) {
  const Catalog& catalog = *profile.catalog;
  std::vector<Nanos> busy(catalog.ops.size(), 0);
  for (const OpTotals& totals : profile.ops) {
    if (is_ranked(catalog, totals.event) && catalog.traits(totals.event).phase != Phase::wait)
      busy[totals.owner] += totals.self;
  }
  NameId busiest = 0;
  for (NameId owner = 1; owner < busy.size(); ++owner) {
    if (std::pair(-busy[owner], catalog.ops[owner]) < std::pair(-busy[busiest], catalog.ops[busiest]))
      busiest = owner;
  }
  return {busy[busiest], fmt::format("for {}, the most of any op", spoken_name(catalog.ops[busiest])), true};
}

std::vector<Verdict::Line> host_lines(const Profile& profile, const Ranking& ranking) {
  std::vector<Verdict::Line> lines{{ranking.busy, "busy on the host"}};
  if (ranking.all_owners > 1) lines.push_back(busiest_owner(profile));
  lines.push_back({ranking.waiting, "waiting for the device"});
  if (!ranking.unselected_self)
    lines.push_back({ranking.idle, "between spans, in code that the profile does not cover"});
  return lines;
}

std::vector<Verdict::Line> device_lines(const Ranking& ranking) {
  std::vector<Verdict::Line> lines{{ranking.device_time->busy, "computing"}};
  if (!ranking.unselected_self) lines.push_back({ranking.device_time->free, "device free"});
  return lines;
}

}  // namespace

Verdict verdict_of(const Profile& profile, const Ranking& ranking) {
  if (ranking.all_owners == 0)
    return {.headline =
                profile.filtered_out > 0 ? "the filter keeps no span to rank" : "there is no span to rank"};
  Verdict verdict{.headline = fmt::format("{} from the first span to the last", duration_text(ranking.wall)),
                  .lines = ranking.device_time ? device_lines(ranking) : host_lines(profile, ranking),
                  .covered = {"idle"}};
  const std::int64_t summed = ranking.device_time ? ranking.device_time->devices : ranking.tracks;
  if (summed > 1)
    verdict.headline +=
        fmt::format("; summed over {}:", counted(summed, ranking.device_time ? "device" : "thread"));
  std::erase_if(verdict.lines, [](const Verdict::Line& line) { return line.time == 0; });
  return verdict;
}

std::vector<Finding> findings_beyond_verdict(const Ranking& ranking) {
  std::vector<Finding> findings = ranking.findings;
  std::erase_if(findings, [&](const Finding& finding) {
    return std::ranges::count(ranking.verdict.covered, finding.key) > 0;
  });
  return findings;
}

std::string selection_text(const Ranking& ranking) {
  if (!ranking.unselected_self) return {};
  return fmt::format("the filter selects {} of {} ({}){}; shares are of what it selects",
                     duration_text(ranking.self), duration_text(*ranking.unselected_self),
                     percent_text(fraction(ranking.self, *ranking.unselected_self)),
                     ranking.tracks > 1 ? fmt::format(", summed over {} tracks", ranking.tracks) : "");
}

}  // namespace ada
