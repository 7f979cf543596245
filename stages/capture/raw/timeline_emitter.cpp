#include "stages/capture/raw/timeline_emitter.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "grammars/capture/kernel_names.hpp"
#include "grammars/capture/raw/metrics.hpp"
#include "stages/capture/span_meanings.hpp"

namespace ada::capture::raw {
namespace {

std::string_view layer_name(Level level) {
  switch (level) {
    case Level::acl:
      return "AscendCL";
    case Level::model:
      return "Model";
    case Level::node:
      return "Node";
    case Level::hccl:
      return "Communication";
    case Level::runtime:
      return "Runtime";
    default:
      return "Api";
  }
}

// The analysis asks only whether a task has a model.
constexpr std::int64_t model_for(bool is_in_graph) { return is_in_graph ? 0 : -1; }

}  // namespace

PlaceId TimelineEmitter::host_thread(std::uint32_t thread) {
  if (const auto known = host_threads_.find(thread); known != host_threads_.end()) return known->second;
  return host_threads_[thread] = timeline_.host_thread(thread);
}

PlaceId TimelineEmitter::group_thread(std::uint16_t device, Hash group, bool is_of_fused_ops) {
  const std::tuple key(device, group, is_of_fused_ops);
  if (const auto known = group_threads_.find(key); known != group_threads_.end()) return known->second;
  const std::string name(group == 0 ? "" : metadata_.texts[metadata_.dictionary.name(group)]);
  return group_threads_[key] = timeline_.group_thread(device, is_of_fused_ops ? name + " Aicpu" : name);
}

void TimelineEmitter::add_call(const Call& call) {
  const auto [kind, is_new] = call_kinds_.try_emplace({call.thread, call.name, call.level});
  if (is_new) {
    const std::string name = fmt::format("{}@{}", layer_name(call.level), metadata_.texts[call.name]);
    kind->second = timeline_.add_kind(host_thread(call.thread), cann_call(name));
  }
  timeline_.add_span(call.start, call.end, kind->second);
}

void TimelineEmitter::add_launch(Launch launch, Nanos start, PlaceId thread) {
  if (launch.time < 0) return;
  timeline_.launches.sources.add({launches_, launch.time, host_thread(launch.thread)});
  timeline_.launches.targets.add({launches_++, start, thread});
}

// To three decimals, as in a kernel table.
TimelineEmitter::Ratios TimelineEmitter::ratios_of(const KernelCounts& counts) const {
  Ratios ratios{};
  const auto add = [&](const CoreCounts& core, const CoreSettings& settings) {
    if (core.cycles <= 0) return;
    const double scale = 1000.0 / core.cycles;
    for (std::size_t pipe = 0; pipe < pipe_names.size(); ++pipe) {
      const double thousandths = std::min((core.busy[pipe] * scale) + 0.5, 1e9);
      if (settings.columns[pipe] != CoreSettings::absent)
        ratios[settings.columns[pipe]] = static_cast<double>(static_cast<int>(thousandths)) / 1000;
    }
  };
  add(counts.cube, metadata_.settings.cube);
  add(counts.vector, metadata_.settings.vector);
  return ratios;
}

CubeCounters TimelineEmitter::cube_counters(const TaskRun& run, std::uint32_t blocks, const CoreCounts& cube,
                                            double mac_ratio) const {
  const std::uint16_t device = device_in(run.stream);
  return {.calls = 1,
          .most_blocks = blocks,
          .cycles = cube.cycles,
          .mac_cycles = mac_ratio * cube.cycles,
          .core_time = core_time(cube.cycles, metadata_.megahertz_at(device, run.end), blocks,
                                 metadata_.settings.devices.at(device).cube_cores)};
}

void TimelineEmitter::add_task(const TaskRun& run, const KernelCounts* counts) {
  if (run.end < metadata_.settings.begin) return;
  const Ratios all = counts == nullptr ? Ratios{} : ratios_of(*counts);
  const std::span<const double> ratios = std::span(all).first(metadata_.settings.pipes.size());
  const auto* busiest = std::ranges::max_element(all);
  const bool is_possible = *busiest <= highest_pipe_ratio;
  const bool names_pipe = target_.details.arguments && *busiest > 0 && is_possible;
  TaskKind& kind =
      task_kind(run, names_pipe ? static_cast<std::size_t>(busiest - all.begin()) : CoreSettings::absent);
  timeline_.add_span(run.start, run.end, kind.id);
  add_launch(run.launch, run.start, kind.stream);
  if (counts == nullptr || !kind.is_kernel) return;
  if (!is_possible) {
    target_.recording.problems.add(impossible_counters, 0);
    return;
  }
  if (kind.counters == nullptr) kind.counters = &timeline_.kernel_counters[kind.id];
  kind.counters->add_ratios(ratios, run.end - run.start);
  if (const std::size_t mac = metadata_.settings.cube.columns[mac_pipe];
      mac != CoreSettings::absent && all[mac] > 0)
    kind.counters->cube.add(cube_counters(run, kind.blocks, counts->cube, all[mac]));
}

TimelineEmitter::TaskKind& TimelineEmitter::task_kind(const TaskRun& run, std::size_t busiest_pipe) {
  const auto [kind, is_new] = task_kinds_.try_emplace({run.stream, run.work, busiest_pipe, run.is_in_graph});
  if (is_new) kind->second = add_task_kind(run, busiest_pipe);
  return kind->second;
}

TimelineEmitter::TaskKind TimelineEmitter::add_task_kind(const TaskRun& run, std::size_t busiest_pipe) {
  const Texts& texts = metadata_.texts;
  const auto work = texts.value<Work>(run.work);
  const PlaceId stream = timeline_.stream(device_in(run.stream), stream_in(run.stream));
  const std::int64_t model = model_for(run.is_in_graph);
  if (work.is_kernel == 0)
    return {timeline_.add_kind(stream, stream_task(texts[work.name], {}, model)), stream};

  // ATB's collectives are ordinary kernels to CANN.
  if (const std::string_view name = texts[work.name]; name.starts_with("Lccl")) {
    const PlaceId thread = group_thread(device_in(run.stream), 0);
    const CollectiveCall call{.name = name,
                              .type = name,
                              .core = "COMMUNICATION",
                              .is_in_graph = run.is_in_graph,
                              .has_serial_number = false};
    return {timeline_.add_kind(thread, call), thread};
  }

  const Operands operands = operands_of(texts[work.tensors]);
  const TaskWork task{texts[work.type],     texts[work.core],       operands.input_shapes,
                      operands.input_types, operands.input_formats, operands.output_shapes,
                      operands.output_types};
  const std::array arguments{Argument{data_types_argument, target_.details.arguments ? task.input_types : ""},
                             Argument{limiting_pipe_argument, busiest_pipe == CoreSettings::absent
                                                                  ? std::string_view()
                                                                  : metadata_.settings.pipes[busiest_pipe]}};
  return {timeline_.add_kind(stream, kernel_task(texts[work.name], task, model),
                             timeline_.catalog->add_arguments(arguments)),
          stream, true, work.blocks};
}

std::string TimelineEmitter::add_collective(PlaceId group_thread, TextId type, Hash group,
                                            std::int64_t number, std::uint32_t run,
                                            const CollectiveRun& collective) {
  const std::string digits = group == 0 ? "N/A" : std::to_string(group);
  std::string name =
      fmt::format("{}_{}_{}_{}", metadata_.texts[type],
                  digits.substr(digits.size() - std::min<std::size_t>(3, digits.size())), number, run);
  CollectiveCall call = collective_call(name, collective.bytes, model_for(collective.is_in_graph));
  call.core = "COMMUNICATION";
  if (group == 0) call.type = type_from_name(metadata_.texts[type]);  // "N/A" would be taken for a path
  timeline_.add_span(collective.start, collective.end, timeline_.add_kind(group_thread, call));
  add_launch(collective.launch, collective.start, group_thread);
  return name;
}

void TimelineEmitter::add_part(PlaceId group_thread, std::int64_t plane, const PartWork& part, Nanos start,
                               Nanos end) {
  if (start < metadata_.settings.begin) return;
  const CollectivePart what = collective_part(metadata_.texts[part.name], part.rank, part.peer,
                                              static_cast<std::int64_t>(part.bytes));
  const auto [kind, is_new] = part_kinds_.try_emplace({group_thread, plane, part.name, what.role, what.peer});
  if (is_new) kind->second = timeline_.add_kind(timeline_.plane(group_thread, plane), what);
  timeline_.add_span(start, end, kind->second);
}

}  // namespace ada::capture::raw
