#include "stages/overview/free_by_source.hpp"

#include <algorithm>
#include <cstddef>
#include <functional>
#include <map>
#include <tuple>

namespace ada {

std::vector<SourceTime> free_by_source(std::span<const FreeTime> free_time) {
  using Key = std::tuple<std::string_view, std::string_view, FreeCause>;
  std::vector<SourceTime> sources;
  std::map<Key, std::size_t> places;
  for (const FreeTime& row : free_time) {
    Key key{row.source, {}, {}};
    if (row.source.empty()) key = {{}, row.call, row.call.empty() ? row.cause : FreeCause{}};
    const auto [place, is_new] = places.try_emplace(key, sources.size());
    if (is_new) sources.push_back({.source = row.source, .call = row.call});
    SourceTime& source = sources[place->second];
    source.time += row.time;
    source.by_cause[static_cast<std::size_t>(row.cause)] += row.time;
    if (row.longest.to - row.longest.from > source.longest.to - source.longest.from)
      source.longest = row.longest;
  }
  std::ranges::stable_sort(sources, std::greater<>(), &SourceTime::time);
  return sources;
}

}  // namespace ada
