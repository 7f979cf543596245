#include "stages/tasks/task_index.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "core/text/hash.hpp"

namespace ada {
namespace {

SpanKind kind_of(const TaskGroup& group) {
  return {.op = group.type, .owner = group.type, .event = group.event, .detail = group.shapes};
}

}  // namespace

void add_loads(std::span<const PipeLoad> more, std::span<PipeLoad> sums) {
  for (std::size_t pipe = 0; pipe < more.size(); ++pipe) {
    sums[pipe].busy += more[pipe].busy;
    sums[pipe].time += more[pipe].time;
  }
}

void CubeCounters::add(const CubeCounters& more) {
  calls += more.calls;
  most_blocks = std::max(most_blocks, more.most_blocks);
  cycles += more.cycles;
  mac_cycles += more.mac_cycles;
  core_time += more.core_time;
}

TaskIndex::TaskIndex(std::string device_name, int usual_device, StepIndex& step_index)
    : steps(step_index), device_name_(std::move(device_name)), usual_device_(usual_device) {
  catalog->ranks_device = true;
}

std::uint32_t TaskIndex::add_group(const TaskWork& work) {
  const NameId type = catalog->ops.intern(work.type);
  const std::string_view core_name = work.core.empty() ? unknown_core : work.core;
  const NameId event =
      catalog->add_event(work.is_driver ? driver_event : core_name, [&](std::string_view /*name*/) {
        if (work.is_driver) return EventTraits{};
        return EventTraits{.phase = work.is_on_communication_core ? Phase::communication : Phase::compute,
                           .on_device = true};
      });
  const TaskGroup group{type, event, catalog->details.intern(work.input_shapes), labels.intern(core_name)};
  const std::size_t hash = NumbersHash()(std::array{type, event, group.shapes, group.core});
  if (const auto known = group_ids_.find(hash, [&](std::uint32_t id) { return groups[id] == group; }))
    return *known;
  const auto id = static_cast<std::uint32_t>(groups.size());
  group_ids_.add(hash, id);
  groups.push_back(group);
  return id;
}

std::uint32_t TaskIndex::add_signature(const TaskWork& work) {
  const std::uint32_t group = add_group(work);
  const std::array operands{operands_.intern(work.input_types), operands_.intern(work.input_formats),
                            operands_.intern(work.output_shapes), operands_.intern(work.output_types)};
  const std::size_t hash =
      NumbersHash()(std::array{group, operands[0], operands[1], operands[2], operands[3]});
  const auto is_same = [&](std::uint32_t id) {
    return signatures[id].group == group && signatures[id].operands == operands;
  };
  if (const auto known = signature_ids_.find(hash, is_same)) return *known;
  const auto id = static_cast<std::uint32_t>(signatures.size());
  signature_ids_.add(hash, id);
  signatures.push_back({group, operands, add_kind(kind_of(groups[group]), id)});
  return id;
}

void TaskIndex::add_cube_counters(std::uint32_t signature, const CubeCounters& counters) {
  if (signature >= cubes_.size()) cubes_.resize(signature + 1);
  cubes_[signature].add(counters);
}

std::span<PipeLoad> TaskIndex::loads_of(std::uint32_t signature) {
  if (loads.size() < groups.size()) loads.resize(groups.size());
  std::vector<PipeLoad>& own = loads[signatures[signature].group];
  own.resize(pipes.size());
  return own;
}

void TaskIndex::finish() {
  group_ids_ = {};
  signature_ids_ = {};
  operands_.end_interning();
  named_kinds_ = decltype(named_kinds_)();
}

std::set<NameId> TaskIndex::types() const {
  std::set<NameId> types;
  for (const TaskGroup& group : groups) types.insert(group.type);
  return types;
}

std::vector<bool> TaskIndex::work_places(int device) const {
  std::vector<bool> holds_work(places.size());
  for (PlaceId id = 0; id < places.size(); ++id)
    holds_work[id] =
        (places[id].role == TaskRole::computing || communicates(places[id].role)) && device_of(id) == device;
  return holds_work;
}

TaskWork TaskIndex::work_of(std::uint32_t signature) const {
  const TaskGroup& group = group_of(signature);
  const std::array<NameId, 4>& operands = signatures[signature].operands;
  return {catalog->ops[group.type],
          labels[group.core],
          catalog->details[group.shapes],
          operands_[operands[0]],
          operands_[operands[1]],
          operands_[operands[2]],
          operands_[operands[3]],
          catalog->traits(group.event).phase == Phase::communication,
          is_driver(group)};
}

KindId TaskIndex::add_named_kind(std::uint32_t signature, std::string_view name, NameId arguments) {
  // Mostly all tasks of a signature have one name.
  latest_named_kinds_.resize(signatures.size());
  KindId& latest = latest_named_kinds_[signature];
  if (signature_of_kind[latest] == signature && latest != signatures[signature].kind &&
      catalog->kinds()[latest].arguments == arguments && name_of(latest) == name)
    return latest;

  SpanKind kind = kind_of(group_of(signature));
  kind.arguments = arguments;
  kind.op = catalog->ops.intern(name);
  const auto [known, is_new] = named_kinds_.try_emplace({signature, kind.op, arguments});
  if (is_new) known->second = add_kind(kind, signature);
  return latest = known->second;
}

KindId TaskIndex::add_host_kind(const SpanKind& kind) { return add_kind(kind, no_signature); }

KindId TaskIndex::add_kind(const SpanKind& kind, std::uint32_t signature) {
  signature_of_kind.push_back(signature);
  return catalog->append_kind(kind);  // two kinds may differ only in their signatures
}

PlaceId TaskIndex::add_place(const TaskPosition& position) {
  const int device = position.device.value_or(usual_device_);
  const bool is_communication = communicates(position.role);
  const std::string card = fmt::format("{} {}", device_name_, device);
  std::string title = card + (is_communication ? " communication" : " kernels");
  if (position.stream >= 0) title += fmt::format(", stream {}", position.stream);
  const TrackId track = add_track({.process = is_communication ? card + " communication" : card,
                                   .thread = std::max<std::int64_t>(position.stream, 0),
                                   .title = std::move(title),
                                   .on_device = true,
                                   .nests = false,
                                   .device = device});
  catalog->places.push_back({track, position.step});
  places.push_back({.role = position.role,
                    .has_type = position.has_type,
                    .device = labels.intern(std::to_string(device)),
                    .model = labels.intern(position.model),
                    .stream = position.stream});
  contents.types = contents.types || position.has_type;
  return static_cast<PlaceId>(places.size() - 1);
}

// Of the host's tracks, only that of GC pauses does not nest.
PlaceId TaskIndex::add_host_place(Track track, StepNumber step) {
  places.push_back({.role = track.nests ? TaskRole::host : TaskRole::gc_pause});
  catalog->places.push_back({add_track(std::move(track)), step});
  return static_cast<PlaceId>(places.size() - 1);
}

PlaceId TaskIndex::in_step(PlaceId place, StepNumber step) {
  if (catalog->places[place].step == step) return place;
  const auto [moved, is_new] = moved_places_.try_emplace({place, step}, static_cast<PlaceId>(places.size()));
  if (is_new) {
    places.push_back(places[place]);
    catalog->places.push_back({catalog->places[place].track, step});
  }
  return moved->second;
}

TrackId TaskIndex::add_track(Track track) {
  const auto [known, is_new] = tracks_.try_emplace({track.process, track.thread});
  if (is_new) known->second = catalog->add_track(std::move(track));
  return known->second;
}

std::size_t TaskIndex::add_pipe(const std::string& pipe) {
  if (std::ranges::find(pipes, pipe) == pipes.end()) pipes.push_back(pipe);
  return static_cast<std::size_t>(std::ranges::find(pipes, pipe) - pipes.begin());
}

}  // namespace ada
