#include "stages/capture/kernel_index.hpp"

#include <fmt/core.h>

#include <algorithm>

namespace ada::capture {
namespace {

// pandas saves step 3 as 3.0 if any row has no step.
std::string step_label(std::string_view cell) {
  const bool has_decimals = cell.find_first_of(".,") != std::string_view::npos;
  const std::optional<std::int64_t> number = has_decimals ? csv::parse_integer(cell) : std::nullopt;
  return number ? std::to_string(*number) : std::string(cell);
}

}  // namespace

Index::Index(int capture_device) : capture_device_(capture_device) { catalog->ranks_device = true; }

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

KindId Index::add_named_kind(std::uint32_t group, std::string_view name) {
  Kind kind = groups[group].kind;
  kind.op = catalog->ops.intern(name);
  return add_kind(kind, group);
}

KindId Index::add_kind(const Kind& kind, std::uint32_t group) {
  const KindId id = catalog->add_kind(kind);
  if (id == group_of_kind.size()) group_of_kind.push_back(group);
  return id;
}

KindId Index::add_pause_kind() {
  const NameId op = catalog->ops.intern("Python GC");
  const NameId event = catalog->add_event("GC", [](std::string_view /*name*/) { return EventTraits{}; });
  return catalog->add_kind({.op = op, .owner = op, .event = event});
}

std::uint32_t Index::add_lane(const Place& place) {
  const std::string device = std::to_string(csv::parse_integer(place.device).value_or(capture_device_));
  const std::int64_t stream = csv::parse_integer(place.stream).value_or(-1);
  const bool communicates = place.part == Part::communication || place.part == Part::receive;
  std::string title = fmt::format("NPU {} {}", device, communicates ? "communication" : "kernels");
  if (stream >= 0) title += fmt::format(", stream {}", stream);
  const TrackId track =
      add_track({.process = fmt::format("NPU {}{}", device, communicates ? " communication" : ""),
                 .thread = std::max<std::int64_t>(stream, 0),
                 .title = std::move(title),
                 .on_device = true});
  lanes.push_back({.track = track,
                   .part = place.part,
                   .has_type = place.has_type,
                   .device = labels.intern(device),
                   .step = labels.intern(step_label(place.step)),
                   .model = labels.intern(place.model)});
  return static_cast<std::uint32_t>(lanes.size() - 1);
}

std::uint32_t Index::add_pause_lane(std::int64_t pid, gc::Alignment alignment) {
  const std::string_view remark = alignment == gc::Alignment::rough ? " (rough clock)" : "";
  const TrackId track = alignment == gc::Alignment::none
                            ? 0
                            : add_track({.process = fmt::format("Python GC{}", remark),
                                         .thread = pid,
                                         .title = fmt::format("Python GC{}, process {}", remark, pid)});
  lanes.push_back({.track = track, .part = Part::gc_pause});
  return static_cast<std::uint32_t>(lanes.size() - 1);
}

TrackId Index::add_track(Track track) {
  const auto [known, is_new] = tracks_.try_emplace({track.process, track.thread});
  track.nests = false;
  if (is_new) known->second = catalog->add_track(std::move(track));
  return known->second;
}

std::size_t Index::add_pipe(const std::string& pipe) {
  if (std::ranges::find(pipes, pipe) == pipes.end()) pipes.push_back(pipe);
  return static_cast<std::size_t>(std::ranges::find(pipes, pipe) - pipes.begin());
}

}  // namespace ada::capture
