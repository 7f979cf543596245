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
  for (const FreeTime& part : free_time) {
    Key key{part.source, {}, {}};
    if (part.source.empty()) key = {{}, part.call, part.call.empty() ? part.cause : FreeCause{}};
    const auto [place, is_new] = places.try_emplace(key, sources.size());
    if (is_new) sources.push_back({.source = part.source, .call = part.call});
    sources[place->second].time += part.time;
    sources[place->second].by_cause[static_cast<std::size_t>(part.cause)] += part.time;
  }
  std::ranges::stable_sort(sources, std::greater<>(), &SourceTime::time);
  return sources;
}

}  // namespace ada
