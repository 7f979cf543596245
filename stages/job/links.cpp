#include "stages/job/links.hpp"

#include <algorithm>
#include <bit>
#include <cmath>
#include <map>
#include <set>
#include <string_view>
#include <tuple>

namespace ada {

bool RankLink::is_slow() const {
  constexpr double slow_share = 2.0 / 3;
  return usual && bandwidth() < *usual * slow_share;
}

Nanos RankLink::cost() const {
  if (!usual || !is_slow()) return 0;
  return time - std::llround(static_cast<double>(bytes) / *usual);
}

void judge_links(std::span<RankLink> links) {
  constexpr std::int64_t fewest_bytes = 1'000'000;  // with less, the time is latency
  constexpr std::size_t fewest_alike = 3;
  std::map<std::pair<std::string_view, std::uint64_t>, std::vector<RankLink*>> alike;
  for (RankLink& link : links) {
    if (link.bytes >= fewest_bytes && link.time > 0)
      alike[{link.transport, std::bit_floor(static_cast<std::uint64_t>(link.bytes))}].push_back(&link);
  }
  for (auto& [kind, members] : alike) {
    if (members.size() < fewest_alike) continue;
    std::ranges::sort(members, {}, &RankLink::bandwidth);
    const double usual = members[members.size() / 2]->bandwidth();
    for (RankLink* link : members) link->usual = usual;
  }
  std::ranges::stable_sort(links, {},
                           [](const RankLink& link) { return std::tuple(-link.cost(), link.from, link.to); });
}

std::vector<std::int64_t> suspect_ends_of(std::span<const RankLink> links) {
  if (links.empty() || !links.front().is_slow()) return {};
  std::vector<std::int64_t> ends;
  std::vector<std::int64_t> with_others;
  for (const Member& end : {links.front().from, links.front().to}) {
    if (!end.is_global) continue;
    std::set<Member> peers;
    for (const RankLink& link : links) {
      if (link.is_slow() && (link.from == end || link.to == end))
        peers.insert(link.from == end ? link.to : link.from);
    }
    ends.push_back(end.rank);
    if (peers.size() > 1) with_others.push_back(end.rank);
  }
  return with_others.size() == 1 ? with_others : ends;
}

}  // namespace ada
