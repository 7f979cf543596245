#include "stages/job/links.hpp"

#include <algorithm>
#include <bit>
#include <cmath>
#include <map>
#include <string_view>
#include <tuple>

namespace ada {

bool RankLink::is_slow() const { return usual && bandwidth() < *usual * 2 / 3; }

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

}  // namespace ada
