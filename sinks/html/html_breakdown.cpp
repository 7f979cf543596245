#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <map>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "sinks/html/html_sections.hpp"
#include "stages/breakdown/breakdown.hpp"
#include "stages/overview/breakdown_tree.hpp"

namespace ada {
namespace {

constexpr std::size_t trees_room = 300'000;
constexpr std::size_t most_iterations = 1000;  // of one kind on one device
constexpr std::size_t most_iterations_in_all = 2400;
constexpr std::size_t iterations_room = 300'000;
constexpr std::size_t most_stalls = 100;
constexpr std::size_t stalls_room = 60'000;

Json columns_json(const DeviceWork& work, Nanos origin) {
  std::map<std::string_view, Window> example_of_line;
  for (const FreeTime& row : work.free_time)
    example_of_line.emplace(row.source.empty() ? row.call : row.source, row.longest);
  const std::vector<BreakdownSummary::Column>& columns = work.breakdown->summary.columns;
  Json json = Json::array();
  for (const BreakdownSummary::Column& column : columns) {
    const std::vector<BreakdownNode> nodes = breakdown_tree(*work.breakdown, json.size());
    Json tree = list_within(trees_room / columns.size(), nodes, [&](const BreakdownNode& node) {
      Json own{{"parent", node.parent},
               {"name", abridged(node.label)},
               {"key", node.key},
               {"time", to_micros(node.time)},
               {"claims", Json::object()}};
      for (const auto& [finding, time] : node.claims) own["claims"][std::string(finding)] = to_micros(time);
      if (const auto line = example_of_line.find(node.label);
          nodes[node.parent].key == category::host && !node.label.empty() && line != example_of_line.end())
        own["example"] = stretch_json(line->second.from, line->second.to, origin);
      return own;
    });
    json.push_back({{"title", column.title},
                    {"kind", column.kind ? Json(name_of(*column.kind)) : Json()},
                    {"nodes", std::move(tree)}});
  }
  return json;
}

Json iteration_json(const Iteration& iteration, const StepIndex& steps, Nanos origin) {
  const TimeParts usual = iteration.usual();
  return {abridged(steps.name_of(iteration.number), 30),
          iteration.tokens,
          to_micros(iteration.start - origin),
          to_micros(iteration.end() - origin),
          to_micros(usual.total()),
          to_micros(usual.computing),
          to_micros(usual.communication),
          to_micros(usual.free),
          to_micros(iteration.stall),
          to_micros(iteration.left_out.total() - iteration.stall)};
}

// The iterations of one kind on one device.
struct IterationSeries {
  std::size_t count = 0;
  std::size_t stride = 1;
  std::vector<Iteration> peaks;  // of each `stride` in a row, the longest
};

Json series_json(const DeviceWork& work, Nanos origin) {
  const TimeBreakdown& breakdown = *work.breakdown;
  std::map<std::pair<int, IterationKind>, IterationSeries> all;
  for (const auto& [device, iterations] : breakdown.iterations) {
    for (const Iteration iteration : iterations->all()) ++all[{device, iteration.kind}].count;
  }
  for (auto& [key, series] : all) {
    const std::size_t most = std::clamp<std::size_t>(most_iterations_in_all / all.size(), 1, most_iterations);
    series.stride = (series.count + most - 1) / most;
    for (std::size_t seen = 0; const Iteration iteration : breakdown.iterations.at(key.first)->all()) {
      if (iteration.kind != key.second) continue;
      if (seen++ % series.stride == 0) series.peaks.push_back(iteration);
      if (iteration.duration > series.peaks.back().duration) series.peaks.back() = iteration;
    }
  }
  return list_within(iterations_room, all, [&](const auto& item) {
    const auto [device, kind] = item.first;
    Json json{{"device", std::to_string(device)}, {"kind", name_of(kind)},
              {"noun", breakdown.noun_for(kind)}, {"count", item.second.count},
              {"stride", item.second.stride},     {"rows", Json::array()}};
    for (const Iteration& iteration : item.second.peaks)
      json["rows"].push_back(iteration_json(iteration, work.step_index, origin));
    if (const IterationSummary* summary = device == breakdown.device ? breakdown.summary_of(kind) : nullptr) {
      json["median"] = iteration_json(summary->median, work.step_index, origin);
      json["slowest"] = iteration_json(summary->slowest, work.step_index, origin);
    }
    return json;
  });
}

Json stalls_json(const DeviceWork& work, Nanos origin) {
  const TimeBreakdown& breakdown = *work.breakdown;
  std::vector<Stall> longest;
  for (const Stall stall : breakdown.stalls.all()) {
    longest.insert(std::ranges::upper_bound(longest, stall.duration, std::greater<>(), &Stall::duration),
                   stall);
    if (longest.size() > most_stalls) longest.pop_back();
  }
  Json json = list_within(stalls_room, longest, [&](const Stall& stall) {
    return Json{{"device", std::to_string(stall.device)},
                {"iteration", abridged(work.step_index.name_of(stall.iteration), 30)},
                {"start", to_micros(stall.start - origin)},
                {"duration", to_micros(stall.duration)},
                {"free", to_micros(stall.free)},
                {"call", abridged(breakdown.names[stall.call])},
                {"source", abridged(breakdown.names[stall.source])},
                {"next_kernel", abridged(breakdown.names[stall.next_kernel])}};
  });
  json["count"] = breakdown.stalls.size();
  return json;
}

}  // namespace

Json breakdown_json(const DeviceWork& work, Nanos origin) {
  const TimeBreakdown& breakdown = *work.breakdown;
  if (breakdown.summary.columns.empty()) return nullptr;
  Json headline = Json::array();
  for (const std::string& sentence : breakdown.summary.headline) headline.push_back(abridged(sentence, 1500));
  const IterationKind main_kind =
      breakdown.kinds.empty() ? IterationKind::unknown : breakdown.kinds.front().kind;
  return {{"headline", std::move(headline)},
          {"devices", breakdown.devices.size()},
          {"device", std::to_string(breakdown.device)},
          {"has_steps", breakdown.has_steps},
          {"main_kind", name_of(main_kind)},
          {"main_noun", breakdown.noun_for(main_kind)},
          {"columns", columns_json(work, origin)},
          {"series", series_json(work, origin)},
          {"stalls", stalls_json(work, origin)}};
}

}  // namespace ada
