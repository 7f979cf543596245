#include "stages/timeline/host/host_probes.hpp"

#include <algorithm>
#include <map>
#include <numeric>
#include <ranges>
#include <string>
#include <utility>

namespace ada {
namespace {

constexpr std::size_t most_listed_gaps = 2000;

std::vector<DeviceGap> choose_longest(const GapSorter& sorted,
                                      const std::function<std::optional<DeviceGap>(DeviceGap)>& clipped) {
  std::map<std::pair<Nanos, std::uint64_t>, DeviceGap> longest;  // by negative length, then by place
  std::uint64_t place = 0;
  for (auto next = sorted.cursor(); next; next.advance(), ++place) {
    const std::optional<DeviceGap> gap = next->is_lead_in ? std::nullopt : clipped(*next);
    if (!gap) continue;
    const std::pair key(gap->start - gap->end, place);
    if (longest.size() == most_listed_gaps) {
      if (key > longest.rbegin()->first) continue;
      longest.erase(std::prev(longest.end()));
    }
    longest.emplace(key, *gap);
  }
  std::vector<DeviceGap> gaps;
  gaps.reserve(longest.size());
  for (const auto& [key, gap] : longest) gaps.push_back(gap);
  std::ranges::stable_sort(gaps, {}, &DeviceGap::start);
  return gaps;
}

// Names the innermost span that covers half of the time. Any such span is open in the middle.
void name_covering_call(const Catalog& catalog, std::span<const CallStacks::OpenSpan> open, Window time,
                        FreeTime& part) {
  for (const CallStacks::OpenSpan& span : std::views::reverse(open)) {
    const Nanos covered = time.clamp(span.end) - time.clamp(span.start);
    if (covered < part.time - covered) continue;
    part.call = catalog.ops[span.activity.call];
    part.source = catalog.details[span.activity.source];
    part.time = covered;
    return;
  }
}

void describe_gap(const Catalog& catalog, const DeviceGap& gap, HostProbes& probes, Gap& listed) {
  const auto windows = gap.by_cause();
  for (std::size_t cause = 0; const auto [from, to] : windows) listed.by_cause[cause++] = to - from;
  const auto most =
      static_cast<std::size_t>(std::ranges::max_element(listed.by_cause) - listed.by_cause.begin());
  const auto cause = static_cast<FreeCause>(most);
  listed.largest_part = {.device = std::to_string(gap.device), .cause = cause, .time = listed.by_cause[most]};
  if (gap.launch < 0) return;

  listed.launch = gap.launch;
  listed.launch_thread = catalog.tracks[gap.launcher].thread;
  probes.add(gap.issue, [&catalog, &listed, track = gap.issuer, time = gap.issue](CallStacks& stacks) {
    const HostActivity activity = stacks.at(track, time);
    listed.launch_call = catalog.ops[activity.op == no_name ? activity.call : activity.op];
    listed.launch_source = catalog.details[activity.source];
  });
  if (!is_on_host(cause)) return;
  const Window time = windows[most];
  probes.add(std::midpoint(time.from, time.to),
             [&catalog, &listed, track = gap.track_for(cause), time](CallStacks& stacks) {
               name_covering_call(catalog, stacks.open_on(track), time, listed.largest_part);
             });
}

}  // namespace

void list_longest_gaps(const Catalog& catalog, const GapSorter& sorted,
                       const std::function<std::optional<DeviceGap>(DeviceGap)>& clipped, HostProbes& probes,
                       std::vector<Gap>& longest) {
  const std::vector<DeviceGap> gaps = choose_longest(sorted, clipped);
  longest.resize(gaps.size());
  for (std::size_t i = 0; const DeviceGap& gap : gaps) {
    longest[i] = {
        .start = gap.start, .end = gap.end, .task = std::string(catalog.ops[catalog.kinds()[gap.task].op])};
    describe_gap(catalog, gap, probes, longest[i++]);
  }
}

}  // namespace ada
