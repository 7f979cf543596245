#include "stages/timeline/longest_gaps.hpp"

#include <algorithm>
#include <map>

namespace ada {

LongestGaps::LongestGaps(const Catalog& catalog, const GapSorter& sorted,
                         const std::function<std::optional<DeviceGap>(DeviceGap)>& clipped)
    : catalog_(catalog) {
  constexpr std::size_t most = 2000;
  std::map<std::pair<Nanos, std::uint64_t>, DeviceGap> longest;  // by negative length, then by place
  std::uint64_t place = 0;
  for (auto next = sorted.cursor(); next; next.advance(), ++place) {
    const std::optional<DeviceGap> gap = next->is_lead_in ? std::nullopt : clipped(*next);
    if (!gap) continue;
    const std::pair key(gap->start - gap->end, place);
    if (longest.size() == most) {
      if (key > longest.rbegin()->first) continue;
      longest.erase(std::prev(longest.end()));
    }
    longest.emplace(key, *gap);
  }

  std::map<std::uint64_t, const DeviceGap*> by_place;
  for (const auto& [key, gap] : longest) by_place[key.second] = &gap;
  for (const auto& [own_place, gap] : by_place) {
    places_.push_back(own_place);
    Gap& noted = gaps.emplace_back(Gap{.start = gap->start,
                                       .end = gap->end,
                                       .task = std::string(catalog.ops[catalog.kinds()[gap->task].op])});
    for (std::size_t cause = 0; const auto [from, to] : gap->by_cause()) noted.by_cause[cause++] = to - from;
    if (gap->launch < 0) continue;
    noted.launch = gap->launch;
    noted.launch_thread = catalog.tracks[gap->launcher].thread;
    issues_.push_back({gap->issue, gap->issuer, gaps.size() - 1});
  }
  std::ranges::sort(issues_, [](const Issue& a, const Issue& b) { return a.time > b.time; });
}

void LongestGaps::name_call(const Issue& issue, const CallStacks& stacks) {
  const HostActivity activity = stacks.at(issue.track, issue.time);
  gaps[issue.gap].launch_call = catalog_.ops[activity.op == no_name ? activity.call : activity.op];
}

}  // namespace ada
