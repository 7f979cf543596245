#include "stages/job/rank_work.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <set>
#include <tuple>

#include "stages/model/device_work.hpp"

namespace ada {
namespace {

constexpr std::size_t digits_in_name = 3;

std::vector<RankStep> mean_over_devices(const DeviceWork& work) {
  std::vector<RankStep> steps;
  std::vector<std::int64_t> devices;
  std::map<StepNumber, std::size_t> places;
  for (const StepTime& time : work.steps) {
    const auto [place, is_new] = places.try_emplace(time.step, steps.size());
    if (is_new) {
      steps.push_back({.step = work.step_index.name_of(time.step)});
      devices.push_back(0);
    }
    RankStep& step = steps[place->second];
    step.add({time.span, time.computing, std::max<Nanos>(0, time.not_overlapped()), time.free});
    step.host = std::max(step.host, time.host);
    ++devices[place->second];
  }
  for (std::size_t i = 0; i < steps.size(); ++i)
    static_cast<TimeSplit&>(steps[i]) = steps[i].divided_by(devices[i]);
  return steps;
}

std::string label_of(const FreeTime& time) {
  const std::string& place = time.source.empty() ? time.call : time.source;
  return place.empty() ? std::string(name_of(time.cause))
                       : fmt::format("{} ({})", place, name_of(time.cause));
}

}  // namespace

void TimeSplit::add(const TimeSplit& other) {
  for (const auto part :
       {&TimeSplit::span, &TimeSplit::computing, &TimeSplit::communication, &TimeSplit::free})
    this->*part = saturating_add(this->*part, other.*part);
}

TimeSplit TimeSplit::divided_by(std::int64_t count) const {
  return {span / count, computing / count, communication / count, free / count};
}

void add_times(const NamedTimes& more, NamedTimes& sums) {
  for (const auto& [name, time] : more) sums[name] = saturating_add(sums[name], time);
}

TimeSplit RankWork::total() const {
  TimeSplit sum;
  for (const RankStep& step : steps) sum.add(step);
  return sum;
}

RankWork rank_work_of(const DeviceWork& work) {
  RankWork kept{.level = work.level, .steps = mean_over_devices(work), .facts = work.job};
  for (const FreeTime& time : work.free_time) kept.free_time[label_of(time)] += time.time;
  return kept;
}

void for_each_batch(const DeviceWork& work, const std::function<void(const CollectiveBatch&)>& take) {
  constexpr std::size_t batch_length = 8192;
  using Key = std::tuple<NameId, NameId, NameId, StepNumber>;
  std::set<std::string_view> known_groups;
  for (const JobFacts::Group& group : work.job.groups) known_groups.insert(group.id);

  CollectiveBatch batch;
  std::map<Key, std::size_t> places;
  std::map<Key, std::int64_t> unnumbered;  // ops without a serial number are told apart by their order
  for (std::uint64_t i = 0; i < work.collectives.size(); ++i) {
    const Collective op = work.collectives[i];
    const Key key{op.name_start, op.name_end, op.group, op.step};
    const auto [place, is_new] = places.try_emplace(key, batch.series.size());
    if (is_new) {
      const std::string_view group = work.names[op.group];
      batch.series.push_back({fmt::format("{}{}", work.names[op.name_start], work.names[op.name_end]),
                              std::string(known_groups.contains(group) ? group : ""),
                              work.step_index.name_of(op.step)});
    }
    batch.ops.push_back({place->second, op.serial == Collective::unknown ? unnumbered[key]++ : op.serial,
                         op.duration, std::max<Nanos>(0, op.wait()), op.waited_for});
    if (batch.ops.size() < batch_length && i + 1 < work.collectives.size()) continue;
    take(batch);
    batch = {};
    places.clear();
  }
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
