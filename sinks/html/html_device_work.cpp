#include "sinks/html/html_device_work.hpp"

#include <nlohmann/json.hpp>

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <optional>
#include <set>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "sinks/html/html_list.hpp"
#include "sinks/html/html_names.hpp"
#include "stages/overview/free_by_source.hpp"
#include "stages/overview/timeline_strip.hpp"

namespace ada {
namespace {

constexpr std::size_t most_steps = 1000;  // of one device
constexpr std::size_t most_steps_in_all = 2400;
constexpr std::size_t steps_room = 300'000;
constexpr std::size_t sources_room = 50'000;
constexpr std::size_t least_sources_room = 2000;
constexpr std::size_t step_sources_room = 250'000;
constexpr std::size_t gaps_room = 500'000;
constexpr std::size_t most_collectives = 200;
constexpr std::size_t collectives_room = 60'000;
constexpr std::size_t most_memory_samples = 2000;

// Of each `stride` items in a row, the first with the largest `measure`.
template <class Item, class Measure>
std::vector<const Item*> peaks_of(std::span<const Item> items, std::size_t stride, Measure measure) {
  std::vector<const Item*> peaks;
  for (std::size_t i = 0; i < items.size(); i += stride)
    peaks.push_back(
        &*std::ranges::max_element(items.subspan(i, std::min(stride, items.size() - i)), {}, measure));
  return peaks;
}

Json micros_or_null(std::optional<Nanos> time) { return time ? Json(to_micros(*time)) : Json(); }

Json causes_json(const std::array<Nanos, free_cause_names.size()>& by_cause) {
  Json causes = Json::object();
  for (std::size_t cause = 0; cause < by_cause.size(); ++cause) {
    if (by_cause[cause] > 0) causes[std::string(free_cause_names[cause])] = to_micros(by_cause[cause]);
  }
  return causes;
}

Json device_steps_json(const StepIndex& index, std::span<const StepTime> steps, std::size_t most,
                       Nanos origin) {
  const auto step_time = [](const StepTime& step) { return time_of(step); };
  const std::size_t stride = stride_for(steps.size(), most);
  Json rows = Json::array();
  for (const StepTime* step : peaks_of(steps, stride, step_time)) {
    rows.push_back({abridged(index.name_of(step->step), 30), to_micros(window_of(*step).from - origin),
                    to_micros(step->start - origin), to_micros(window_of(*step).to - origin),
                    to_micros(step->computing), to_micros(step->not_overlapped()), to_micros(step->free),
                    micros_or_null(step->host)});
  }
  std::vector<Nanos> times(steps.size());
  std::ranges::transform(steps, times.begin(), step_time);
  std::ranges::sort(times);
  return {{"device", abridged(steps.front().device, 60)},
          {"count", steps.size()},
          {"stride", stride},
          {"median_us", to_micros(times[(times.size() - 1) / 2])},
          {"rows", std::move(rows)}};
}

Json steps_json(const StepIndex& index, std::span<const StepTime> steps, Nanos origin) {
  std::vector<std::span<const StepTime>> devices;
  while (!steps.empty()) {
    const auto past = std::ranges::find_if(
        steps, [&](const StepTime& step) { return step.device != steps.front().device; });
    devices.emplace_back(steps.begin(), past);
    steps = {past, steps.end()};
  }
  return list_within(steps_room, devices, [&](std::span<const StepTime> of_device) {
    return device_steps_json(
        index, of_device, std::clamp<std::size_t>(most_steps_in_all / devices.size(), 1, most_steps), origin);
  });
}

Json totals_json(const DeviceWork& work) {
  const TimeOnDevices sum = work.sum_of_steps();
  std::set<std::string_view> devices;
  for (const StepTime& step : work.steps) devices.insert(step.device);
  return {{"devices", devices.size()},
          {"span_us", to_micros(sum.span)},
          {"computing_us", to_micros(sum.computing)},
          {"communication_us", to_micros(sum.communication)},
          {"free_us", to_micros(sum.free)}};
}

Json sources_json(std::span<const FreeTime> free_time, std::size_t room, Nanos origin) {
  Json json = list_within(room, free_by_source(free_time), [&](const SourceTime& source) {
    return Json{{"source", abridged(source.source)},
                {"call", abridged(source.call)},
                {"causes_us", causes_json(source.by_cause)},
                {"start", to_micros(source.longest.from - origin)},
                {"end", to_micros(source.longest.to - origin)}};
  });
  std::array<Nanos, free_cause_names.size()> by_cause{};
  for (const FreeTime& row : free_time) by_cause[static_cast<std::size_t>(row.cause)] += row.time;
  json["causes_us"] = causes_json(by_cause);
  return json;
}

// The slowest steps come first, as a reader is the likeliest to choose them.
Json step_sources_json(const DeviceWork& work, Nanos origin) {
  std::vector<const StepTime*> steps;
  for (const StepTime& step : work.steps) {
    if (work.free_time_by_step.contains(step.step)) steps.push_back(&step);
  }
  std::ranges::stable_sort(steps, std::greater<>(), [](const StepTime* step) { return time_of(*step); });
  const std::size_t room =
      std::clamp(step_sources_room / (steps.size() + 2), least_sources_room, sources_room);
  return list_within(step_sources_room, steps, [&](const StepTime* step) {
    std::vector<FreeTime> rows = work.free_time_by_step.at(step->step);
    std::erase_if(rows, [&](const FreeTime& row) { return row.device != step->device; });
    Json json = sources_json(rows, room, origin);
    json["device"] = abridged(step->device, 60);
    json["step"] = abridged(work.step_index.name_of(step->step), 30);
    return json;
  });
}

Json gaps_json(const std::vector<Gap>& gaps, Nanos origin) {
  return list_within(gaps_room, longest_first(gaps, gaps.size()), [&](const Gap* gap) {
    const FreeTime& largest = gap->largest_part;
    return Json{{"start", to_micros(gap->start - origin)},
                {"end", to_micros(gap->end - origin)},
                {"causes_us", causes_json(gap->by_cause)},
                {"device", abridged(largest.device, 60)},
                {"cause", name_of(largest.cause)},
                {"call", abridged(largest.call)},
                {"source", abridged(largest.source)},
                {"call_us", to_micros(largest.time)},
                {"task", abridged(gap->task)},
                {"launch", gap->launch ? Json(to_micros(*gap->launch - origin)) : Json()},
                {"launch_call", abridged(gap->launch_call)},
                {"thread", std::to_string(gap->launch_thread)}};
  });
}

Json collectives_json(const DeviceWork& work, Nanos origin) {
  std::vector<Collective> longest;
  const auto keep_longest = [&] {
    std::ranges::stable_sort(longest, std::greater<>(), &Collective::duration);
    longest.resize(std::min(most_collectives, longest.size()));
  };
  Nanos transfer = 0;
  Nanos wait = 0;
  Nanos unsplit = 0;
  for (std::uint64_t i = 0; i < work.collectives.size(); ++i) {
    const Collective call = work.collectives[i];
    if (call.transfer == Collective::unknown) {
      unsplit += call.duration;
    } else {
      transfer += call.transfer;
      wait += call.wait();
    }
    longest.push_back(call);
    if (longest.size() == 8 * most_collectives) keep_longest();
  }
  keep_longest();

  const auto known = [](std::int64_t value) {
    return value == Collective::unknown ? std::nullopt : std::optional(value);
  };
  Json json = list_within(collectives_room, longest, [&](const Collective& call) {
    return Json{{"name", abridged(work.name_of(call))},
                {"step", abridged(work.step_index.name_of(call.step), 30)},
                {"device", abridged(work.names[call.device], 60)},
                {"start", to_micros(call.start - origin)},
                {"duration", to_micros(call.duration)},
                {"transfer", micros_or_null(known(call.transfer))},
                {"bytes", known(call.bytes) ? Json(call.bytes) : Json()},
                {"waited_for", known(call.waited_for) ? Json(call.waited_for) : Json()}};
  });
  json["count"] = work.collectives.size();
  json["times_us"] = {
      {"transfer", to_micros(transfer)}, {"wait", to_micros(wait)}, {"unsplit", to_micros(unsplit)}};
  return json;
}

Json memory_json(std::span<const MemorySample> samples, Nanos origin) {
  Json rows = Json::array();
  for (const MemorySample* sample :
       peaks_of(samples, stride_for(samples.size(), most_memory_samples), &MemorySample::allocated))
    rows.push_back({to_micros(sample->time - origin), sample->allocated, sample->reserved});
  return rows;
}

}  // namespace

Json page_json(const DeviceWork& work, Nanos origin) {
  return {{"device_name", work.device_name},
          {"level", abridged(work.level)},
          {"totals", totals_json(work)},
          {"steps", steps_json(work.step_index, work.steps, origin)},
          {"free", sources_json(work.free_time, sources_room, origin)},
          {"free_by_step", step_sources_json(work, origin)},
          {"gaps", gaps_json(work.longest_gaps, origin)},
          {"collectives", collectives_json(work, origin)},
          {"memory", memory_json(work.memory, origin)}};
}

}  // namespace ada
