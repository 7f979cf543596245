#include <cstddef>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "sinks/html/html_sections.hpp"
#include "sinks/tables/json_values.hpp"
#include "stages/overview/module_tree.hpp"
#include "stages/structure/structure.hpp"

namespace ada {
namespace {

constexpr std::size_t gaps_room = 500'000;
constexpr std::size_t layer_room = 100'000;
constexpr std::size_t most_module_nodes = 1000;
constexpr std::size_t modules_room = 150'000;
constexpr std::size_t rates_room = 60'000;

// The times that are not zero, by name.
Json named_times_json(std::span<const std::string_view> names, std::span<const Nanos> times) {
  Json json = Json::object();
  for (std::size_t i = 0; i < names.size(); ++i) {
    if (times[i] > 0) json[std::string(names[i])] = to_micros(times[i]);
  }
  return json;
}

Json gaps_json(const std::vector<Gap>& gaps, Nanos origin) {
  return list_within(gaps_room, longest_first(gaps, gaps.size()), [&](const Gap* gap) {
    const FreeTime& largest = gap->largest_part;
    // The thread that empties the queue runs no line of the program, so the line is that of the queued op.
    const bool is_queued = largest.cause == FreeCause::queued && !gap->launch_source.empty();
    return Json{{"start", to_micros(gap->start - origin)},
                {"end", to_micros(gap->end - origin)},
                {"causes_us", named_times_json(free_cause_names, gap->by_cause)},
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

Json memory_json(std::span<const MemorySample> samples, Nanos origin) {
  Json rows = Json::array();
  for (const MemorySample& sample : samples)
    rows.push_back({to_micros(sample.time - origin), sample.allocated, sample.reserved});
  return rows;
}

Json layer_json(const std::vector<structure::LayerKernel>& layer) {
  return list_within(layer_room, layer, [](const structure::LayerKernel& kernel) {
    return Json{{"pass", kernel.pass},
                {"type", abridged(kernel.type, 120)},
                {"shapes", abridged(kernel.input_shapes, 120)},
                {"family", name_of(kernel.family)},
                {"time", to_micros(kernel.median)}};
  });
}

Json rates_json(const SpillArray<structure::Efficiency>& efficiency) {
  // The other families move data, and their few operations say nothing against a cube's peak.
  const auto is_rated = [](const structure::Efficiency& shape) {
    return (shape.family == structure::Family::matmul || shape.family == structure::Family::attention) &&
           shape.tflops();
  };
  auto rated = efficiency.all() | std::views::filter(is_rated);
  return list_within(rates_room, rated, [&](const structure::Efficiency& shape) {
    return Json{{"type", abridged(shape.type, 120)},
                {"shapes", abridged(shape.input_shapes, 120)},
                {"data_type", abridged(shape.data_type, 60)},
                {"family", name_of(shape.family)},
                {"count", shape.count},
                {"time", to_micros(shape.total)},
                {"tflops", value_or_null(shape.tflops())},
                {"gb_per_s", value_or_null(shape.gigabytes_per_second())},
                {"peak", value_or_null(shape.peak_tflops)}};
  });
}

Json modules_json(std::span<const OwnedTime> device_time) {
  return list_within(modules_room, module_tree(device_time, most_module_nodes), [](const ModuleNode& node) {
    return Json{abridged(node.name, 120), node.parent, node.is_op, node.tasks,
                named_times_json(ModuleNode::passes, node.by_pass)};
  });
}

}  // namespace

Json device_work_json(const DeviceWork& work, Nanos origin) {
  Json json{{"device_name", work.device_name},
            {"gaps", gaps_json(work.longest_gaps, origin)},
            {"memory", memory_json(work.memory, origin)},
            {"modules", modules_json(work.device_time)},
            {"structure", nullptr}};
  if (const structure::Structure* model = work.structure.get()) {
    json["structure"] = {{"layers", value_or_null(model->layers)},
                         {"layer", layer_json(model->layer)},
                         {"rates", rates_json(model->efficiency)}};
  }
  return json;
}

}  // namespace ada
