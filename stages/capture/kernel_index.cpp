#include "stages/capture/kernel_index.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "grammars/common/quantities.hpp"

namespace ada::capture {
Index::Index(int capture_device, StepIndex& step_index) : steps(step_index), capture_device_(capture_device) {
  catalog->ranks_device = true;
}

std::uint32_t Index::add_group(const Work& work) {
  const NameId type = catalog->ops.intern(work.type);
  const NameId core =
      catalog->add_event(work.core.empty() ? unknown_core : work.core, [](std::string_view name) {
        return EventTraits{.phase = is_communication(name) ? Phase::communication : Phase::compute,
                           .on_device = true};
      });
  const Kind kind{.op = type, .owner = type, .event = core, .detail = catalog->details.intern(work.shapes)};
  const KindId id = add_kind(kind, static_cast<std::uint32_t>(groups.size()));
  if (group_of_kind[id] == groups.size()) groups.push_back({.kind = kind, .kind_id = id});
  return group_of_kind[id];
}

KindId Index::add_named_kind(std::uint32_t group, std::string_view name, NameId arguments) {
  Kind kind = groups[group].kind;
  kind.arguments = arguments;
  kind.op = catalog->ops.intern(name);
  return add_kind(kind, group);
}

KindId Index::add_kind(const Kind& kind, std::uint32_t group) {
  const KindId id = catalog->add_kind(kind);
  if (id == group_of_kind.size()) group_of_kind.push_back(group);
  return id;
}

KindId Index::add_host_kind(const Kind& kind) { return add_kind(kind, no_group); }

PlaceId Index::add_place(const Position& position) {
  const std::int64_t number = csv::parse_integer(position.device).value_or(capture_device_);
  const std::string device = std::to_string(number);
  const std::int64_t stream = csv::parse_integer(position.stream).value_or(-1);
  const bool is_communication = communicates(position.part);
  std::string title = fmt::format("NPU {} {}", device, is_communication ? "communication" : "kernels");
  if (stream >= 0) title += fmt::format(", stream {}", stream);
  const TrackId track =
      add_track({.process = fmt::format("NPU {}{}", device, is_communication ? " communication" : ""),
                 .thread = std::max<std::int64_t>(stream, 0),
                 .title = std::move(title),
                 .on_device = true,
                 .nests = false,
                 .device = static_cast<int>(number)});
  catalog->places.push_back({track, steps.named(position.step)});
  places.push_back({.part = position.part,
                    .has_type = position.has_type,
                    .device = labels.intern(device),
                    .model = labels.intern(position.model)});
  contents.types = contents.types || position.has_type;
  return static_cast<PlaceId>(places.size() - 1);
}

// Of the host's tracks, only that of GC pauses does not nest.
PlaceId Index::add_host_place(Track track, std::int64_t step) {
  places.push_back({.part = track.nests ? Part::host : Part::gc_pause});
  catalog->places.push_back({add_track(std::move(track)), step});
  return static_cast<PlaceId>(places.size() - 1);
}

TrackId Index::add_track(Track track) {
  const auto [known, is_new] = tracks_.try_emplace({track.process, track.thread});

  if (is_new) known->second = catalog->add_track(std::move(track));
  return known->second;
}

std::size_t Index::add_pipe(const std::string& pipe) {
  if (std::ranges::find(pipes, pipe) == pipes.end()) pipes.push_back(pipe);
  return static_cast<std::size_t>(std::ranges::find(pipes, pipe) - pipes.begin());
}

}  // namespace ada::capture
