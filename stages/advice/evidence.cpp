#include "stages/advice/evidence.hpp"

#include <algorithm>
#include <map>

namespace ada {

std::vector<std::pair<std::string, Nanos>> time_by_source(const std::vector<FreeTime>& free_time) {
  std::map<std::string_view, Nanos> sums;
  for (const FreeTime& line : free_time) {
    if (!line.source.empty()) sums[line.source] += line.time;
  }
  std::vector<std::pair<std::string, Nanos>> sources(sums.begin(), sums.end());
  std::ranges::stable_sort(sources, std::greater<>(), [](const auto& source) { return source.second; });
  return sources;
}

}  // namespace ada
