#include "stages/advice/evidence.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <array>
#include <map>

#include "core/text/text.hpp"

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

std::string causes_text(const std::vector<FreeTime>& free_time, Nanos whole) {
  constexpr std::array<std::string_view, free_cause_names.size()> meanings{
      "not yet issued", "queued", "launched", "with no launch on record"};
  std::array<Nanos, free_cause_names.size()> by_cause{};
  for (const FreeTime& line : free_time) by_cause[static_cast<std::size_t>(line.cause)] += line.time;
  std::vector<std::string> causes;
  Nanos rest = whole;
  for (std::size_t cause = 0; cause < by_cause.size(); ++cause) {
    if (by_cause[cause] > 0)
      causes.push_back(fmt::format("{} {}", duration_text(by_cause[cause]), meanings[cause]));
    rest -= by_cause[cause];
  }
  // A table's times may be rounded otherwise than the timeline's.
  const Nanos rounding = whole / 1000;
  if (!causes.empty() && rest > rounding)
    causes.push_back(fmt::format("{} outside the timeline's gaps", duration_text(rest)));
  if (rest < -rounding)
    return fmt::format("the timeline, which lacks some kernels, has {}", fmt::join(causes, ", "));
  return fmt::format("{}", fmt::join(causes, ", "));
}

}  // namespace ada
