#include "stages/job/rank_work.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <iterator>
#include <map>

#include "stages/breakdown/breakdown.hpp"
#include "stages/model/device_work.hpp"
#include "stages/structure/structure.hpp"

namespace ada {
namespace {

constexpr std::size_t digits_in_name = 3;

bool is_own_stall(const Stall& stall) { return stall.free > stall.duration / 2; }

std::vector<OwnStall> own_stalls_of(const TimeBreakdown& breakdown) {
  std::vector<OwnStall> stalls;
  std::map<std::pair<int, StepNumber>, std::int64_t> counts;
  for (std::uint64_t i = 0; i < breakdown.stalls.size() && stalls.size() < OwnStall::most; ++i) {
    const Stall stall = breakdown.stalls[i];
    const std::int64_t order = counts[{stall.device, stall.iteration}]++;
    if (!is_own_stall(stall) || stall.start < 0) continue;
    stalls.push_back({stall.iteration < 0 ? std::nullopt : std::optional<std::int64_t>(stall.iteration),
                      order, stall.start, stall.duration, stall.free,
                      std::string(breakdown.names[stall.call]),
                      std::string(breakdown.names[stall.next_kernel])});
  }
  return stalls;
}

std::vector<RankStep> mean_over_devices(const DeviceWork& work) {
  std::vector<RankStep> steps;
  std::vector<std::int64_t> devices;
  std::map<StepNumber, std::size_t> indexes;
  std::map<Nanos, std::size_t> by_start;
  for (const StepTime& time : work.steps) {
    const auto [entry, is_new] = indexes.try_emplace(time.step, steps.size());
    if (is_new) {
      steps.push_back({.step = work.step_index.name_of(time.step)});
      devices.push_back(0);
    }
    steps[entry->second].add(
        {{time.computing, std::max<Nanos>(0, time.not_overlapped()), time.free}, time.span});
    ++devices[entry->second];
    by_start[time.start] = entry->second;
  }
  for (const Collective exchange : work.exchanges.all()) {
    if (const auto entry = indexes.find(exchange.step); entry != indexes.end())
      steps[entry->second].add({{.exchange = exchange.duration}});
  }
  for (std::uint64_t i = 0; work.breakdown && i < work.breakdown->stalls.size(); ++i) {
    const Stall stall = work.breakdown->stalls[i];
    if (const auto later = by_start.upper_bound(stall.start);
        is_own_stall(stall) && later != by_start.begin())
      steps[std::prev(later)->second].add({.stall = stall.free});
  }
  for (std::size_t i = 0; i < steps.size(); ++i)
    static_cast<TimeSplit&>(steps[i]) = steps[i].divided_by(devices[i]);
  return steps;
}

// A capture that has only the vendor's totals has no task to begin with.
std::optional<Nanos> start_of_capture(const DeviceWork& work) {
  const Nanos start =
      work.kernels.size() == 0 && work.collectives.size() > 0 ? work.collectives[0].start : work.start;
  return start > 0 && start < forever ? std::optional(start) : std::nullopt;
}

std::string label_of(const FreeTime& time) {
  const std::string& place = time.source.empty() ? time.call : time.source;
  return place.empty() ? std::string(name_of(time.cause))
                       : fmt::format("{} ({})", place, name_of(time.cause));
}

}  // namespace

void TimeSplit::add(const TimeSplit& other) {
  TimeParts::add(other);
  span = saturating_add(span, other.span);
  stall = saturating_add(stall, other.stall);
}

TimeSplit TimeSplit::scaled(double factor) const {
  const auto scale = [&](Nanos time) { return ada::scaled(time, factor); };
  return {{scale(computing), scale(communication), scale(free), scale(exchange)}, scale(span), scale(stall)};
}

TimeSplit TimeSplit::divided_by(std::int64_t count) const {
  return {{computing / count, communication / count, free / count, exchange / count},
          span / count,
          stall / count};
}

TimeSplit RankWork::total() const {
  TimeSplit sum;
  for (const RankStep& step : steps) sum.add(step);
  return sum;
}

RankWork rank_work_of(const DeviceWork& work, std::span<const Finding> findings) {
  constexpr std::size_t most_findings = 8;
  RankWork kept{mean_over_devices(work), {}, work.job, start_of_capture(work)};
  for (const FreeTime& time : work.free_time) kept.free_time[label_of(time)] += time.time;
  if (work.breakdown && !work.breakdown->kinds.empty()) {
    for (const structure::PartTime& part : work.breakdown->kinds.front().parts)
      kept.parts.emplace(part.name, part.total);
  }
  if (work.breakdown) kept.stalls = own_stalls_of(*work.breakdown);
  for (const Finding& finding : findings) {
    // The job's own verdict answers a finding that only asks for it.
    if (finding.claim && !finding.action.empty() && !finding.action.starts_with("Run ada-pa on the job") &&
        kept.findings.size() < most_findings)
      kept.findings.push_back(
          {finding.key, finding.text, finding.action, finding.claim->cost, finding.claim->saving});
  }
  return kept;
}

std::pair<std::string_view, std::string_view> split_free_label(std::string_view label) {
  const std::size_t open = label.rfind(" (");
  if (open == std::string_view::npos || !label.ends_with(')')) return {{}, label};
  return {label.substr(0, open), label.substr(open + 2, label.size() - open - 3)};
}

Nanos lower_median(std::vector<Nanos> values) {
  const auto middle = values.begin() + ((std::ssize(values) - 1) / 2);
  std::ranges::nth_element(values, middle);
  return *middle;
}

std::string_view group_digits_in(std::string_view op_name) {
  for (std::size_t end = op_name.find('_'); end != std::string_view::npos; end = op_name.find('_', end + 1)) {
    const std::string_view rest = op_name.substr(end + 1);
    if (rest.find_first_not_of("0123456789") == digits_in_name && rest[digits_in_name] == '_')
      return rest.substr(0, digits_in_name);
  }
  return {};
}

std::string last_digits_of(std::string_view group_id) {
  return fmt::format("{:0>{}}", group_id.substr(group_id.size() - std::min(group_id.size(), digits_in_name)),
                     digits_in_name);
}

}  // namespace ada
