#include "stages/capture/raw/timeline_emitter.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "grammars/capture/kernel_names.hpp"
#include "grammars/capture/raw/metrics.hpp"
#include "stages/capture/span_meanings.hpp"
#include "stages/model/find_or_add.hpp"

namespace ada::capture::raw {
namespace {

std::string_view layer_name(Level level) {
  if (level == Level::acl) return "AscendCL";
  if (level == Level::model) return "Model";
  if (level == Level::node) return "Node";
  if (level == Level::hccl) return "Communication";
  return level == Level::runtime ? "Runtime" : "Api";
}

}  // namespace

PlaceId TimelineEmitter::host_thread(std::uint32_t thread) {
  return find_or_add(host_threads_, thread, [&] { return timeline_.host_thread(thread); });
}

std::string TimelineEmitter::name_of(Group group) const {
  const std::string name(group.id == 0 ? "" : metadata_.texts[metadata_.dictionary.names[group.id]]);
  return group.has_fused_ops ? name + " Aicpu" : name;
}

PlaceId TimelineEmitter::group_thread(Group group) {
  return find_or_add(group_threads_, group,
                     [&] { return timeline_.group_thread(group.device, name_of(group)); });
}

void TimelineEmitter::add_call(const Call& call) {
  const KindId kind = find_or_add(call_kinds_, {call.thread, call.name, call.level}, [&] {
    const std::string name = fmt::format("{}@{}", layer_name(call.level), metadata_.texts[call.name]);
    return timeline_.add_kind(host_thread(call.thread), cann_call(name));
  });
  timeline_.add_span(call.start, call.end, kind);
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
  const Ratios all = counts ? ratios_of(*counts) : Ratios{};
  const std::span<const double> ratios = std::span(all).first(metadata_.settings.pipes.size());
  const auto* busiest = std::ranges::max_element(all);
  const bool is_possible = *busiest <= highest_pipe_ratio;
  const bool names_pipe = target_.details.arguments && *busiest > 0 && is_possible;
  const std::size_t pipe =
      names_pipe ? static_cast<std::size_t>(busiest - all.begin()) : CoreSettings::absent;
  TaskKind& kind = find_or_add(task_kinds_, {run.stream, run.work, pipe, run.is_in_graph},
                               [&] { return add_task_kind(run, pipe); });
  timeline_.add_span(run.start, run.end, kind.id);
  add_launch(run.launch, run.start, kind.stream);
  if (!counts || !kind.is_kernel) return;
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

TimelineEmitter::TaskKind TimelineEmitter::add_task_kind(const TaskRun& run, std::size_t busiest_pipe) {
  const Texts& texts = metadata_.texts;
  const auto work = texts.value<Work>(run.work);
  const PlaceId stream =
      timeline_.place_of(TimelineThread::stream(device_in(run.stream), stream_in(run.stream)));
  if (work.is_kernel == 0)
    return {timeline_.add_kind(stream, stream_task(texts[work.name], {}, run.is_in_graph)), stream};

  // ATB's collectives are ordinary kernels to CANN.
  if (const std::string_view name = texts[work.name]; name.starts_with("Lccl")) {
    const PlaceId thread = group_thread({device_in(run.stream), 0});
    const CollectiveCall call{
        .name = name, .type = name, .core = "COMMUNICATION", .launch = {run.is_in_graph}};
    return {timeline_.add_kind(thread, call), thread};
  }

  const Operands operands = operands_of(texts[work.tensors]);
  const TaskWork task{texts[work.type],     texts[work.core],       operands.input_shapes,
                      operands.input_types, operands.input_formats, operands.output_shapes,
                      operands.output_types};
  const auto pipe = busiest_pipe == CoreSettings::absent ? std::nullopt : std::optional(busiest_pipe);
  return {add_kernel_kind(target_, stream, kernel_task(texts[work.name], task, run.is_in_graph), pipe),
          stream, true, work.blocks};
}

// An export's name has the type, the last digits of the group, the serial number and the run.
std::string TimelineEmitter::add_collective(const CollectiveRun& collective) {
  constexpr std::size_t digits_in_name = 3;
  const std::string_view type = metadata_.texts[collective.type];
  const std::string id = collective.group.id == 0 ? "N/A" : std::to_string(collective.group.id);
  const std::string start =
      fmt::format("{}_{}_", type, id.substr(id.size() - std::min(digits_in_name, id.size())));
  const std::string end = fmt::format("_{}", collective.run);
  std::string name = fmt::format("{}{}{}", start, collective.serial, end);
  const std::string group = name_of(collective.group);
  const PlaceId thread = group_thread(collective.group);
  const CollectiveCall call{
      .name = name,
      .numbered_name = {start, collective.serial, end},
      .group = group,
      .type = type_from_name(collective.group.id == 0 ? type : name),  // "N/A" would be taken for a path
      .core = "COMMUNICATION",
      .role = role_of(name, "COMMUNICATION"),
      .bytes = collective.bytes,
      .launch = {collective.is_in_graph}};
  timeline_.add_span(collective.time.from, collective.time.to, timeline_.add_kind(thread, call));
  add_launch(collective.launch, collective.time.from, thread);
  return name;
}

void TimelineEmitter::add_part(Group group, std::int64_t plane, const PartWork& part, Nanos start,
                               Nanos end) {
  const PlaceId thread = group_thread(group);
  if (start < metadata_.settings.begin) return;
  const CollectivePart what = collective_part(metadata_.texts[part.name], part.rank, part.peer,
                                              static_cast<std::int64_t>(part.bytes));
  const auto add_kind = [&] { return timeline_.add_kind(timeline_.plane(thread, plane), what); };
  timeline_.add_span(start, end,
                     find_or_add(part_kinds_, {thread, plane, part.name, what.action, what.peer}, add_kind));
}

}  // namespace ada::capture::raw
