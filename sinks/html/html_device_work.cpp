#include <nlohmann/json.hpp>

#include <algorithm>
#include <array>
#include <cstddef>
#include <span>
#include <string>
#include <vector>

#include "sinks/html/html_list.hpp"
#include "sinks/html/html_names.hpp"
#include "sinks/html/html_sections.hpp"
#include "stages/overview/timeline_strip.hpp"

namespace ada {
namespace {

constexpr std::size_t gaps_room = 500'000;
constexpr std::size_t most_memory_samples = 2000;

Json causes_json(const std::array<Nanos, free_cause_names.size()>& by_cause) {
  Json causes = Json::object();
  for (std::size_t cause = 0; cause < by_cause.size(); ++cause) {
    if (by_cause[cause] > 0) causes[std::string(free_cause_names[cause])] = to_micros(by_cause[cause]);
  }
  return causes;
}

Json gaps_json(const std::vector<Gap>& gaps, Nanos origin) {
  return list_within(gaps_room, longest_first(gaps, gaps.size()), [&](const Gap* gap) {
    const FreeTime& largest = gap->largest_part;
    // The thread that empties the queue runs no line of the program, so the line is that of the queued op.
    const bool is_queued = largest.cause == FreeCause::queued && !gap->launch_source.empty();
    return Json{{"start", to_micros(gap->start - origin)},
                {"end", to_micros(gap->end - origin)},
                {"causes_us", causes_json(gap->by_cause)},
                {"device", abridged(largest.device, 60)},
                {"cause", name_of(largest.cause)},
                {"call", abridged(largest.call)},
                {"source", abridged(is_queued ? gap->launch_source : largest.source)},
                {"call_us", to_micros(largest.time)},
                {"task", abridged(gap->task)},
                {"launch", gap->launch ? Json(to_micros(*gap->launch - origin)) : Json()},
                {"launch_call", abridged(gap->launch_call)},
                {"thread", std::to_string(gap->launch_thread)}};
  });
}

// Of each few samples in a row, the one with most memory allocated.
Json memory_json(std::span<const MemorySample> samples, Nanos origin) {
  const std::size_t stride = stride_for(samples.size(), most_memory_samples);
  Json rows = Json::array();
  for (std::size_t i = 0; i < samples.size(); i += stride) {
    const MemorySample peak = std::ranges::max(samples.subspan(i, std::min(stride, samples.size() - i)), {},
                                               &MemorySample::allocated);
    rows.push_back({to_micros(peak.time - origin), peak.allocated, peak.reserved});
  }
  return rows;
}

}  // namespace

Json device_work_json(const DeviceWork& work, Nanos origin) {
  return {{"device_name", work.device_name},
          {"gaps", gaps_json(work.longest_gaps, origin)},
          {"memory", memory_json(work.memory, origin)}};
}

}  // namespace ada
