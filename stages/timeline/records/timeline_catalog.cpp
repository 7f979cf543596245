#include "stages/timeline/records/timeline_catalog.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "stages/model/find_or_add.hpp"
#include "stages/timeline/records/source_lines.hpp"

namespace ada {
namespace {

void renumber_lone_device(TimelineRecords& records, int number) {
  std::set<int> devices;
  for (const TimelineThread& thread : records.threads) {
    if (thread.process.device && thread.process.name.empty()) devices.insert(*thread.process.device);
  }
  if (devices.size() > 1) return;
  const auto renumber = [&](ProcessName& process) {
    if (process.device) process.device = number;
  };
  for (TimelineThread& thread : records.threads) renumber(thread.process);
  for (auto& [process, name] : records.counters) renumber(process);
}

}  // namespace

TimelineContents contents_of(const TimelineRecords& records) {
  TimelineContents has;
  for (std::size_t id = 0; id < records.facts.size(); ++id) {
    const KindFacts& kind = records.facts[id];
    if (kind.role == SpanRole::host_call) {
      has.runtime |= kind.call.is_of_runtime;
      has.ops |= kind.call.is_of_framework;
      has.python_functions |= kind.call.is_python_function;
      has.queue |= kind.call.is_enqueue;
      has.sources |= records.kinds[id].detail != no_name;
    }
    const ProcessName& process = records.threads[kind.thread].process;
    has.device |= kind.role == SpanRole::collective || (process.device && process.name.empty());
    has.parts |= kind.role == SpanRole::collective_part;
  }
  return has;
}

void name_tracks_and_sources(TimelineRecords& records, std::string_view device_name,
                             std::optional<int> only_device) {
  if (only_device) renumber_lone_device(records, *only_device);
  const auto title_of = [&](const ProcessName& process) {
    if (!process.device) return process.name;
    return fmt::format("{} {}{}{}", device_name, *process.device, process.name.empty() ? "" : " ",
                       process.name);
  };

  Catalog& catalog = *records.catalog;
  std::map<std::pair<std::string, std::int64_t>, TrackId> tracks;
  for (const TimelineThread& thread : records.threads) {
    const std::string process = title_of(thread.process);
    const auto add_track = [&] {
      return catalog.add_track(
          {.process = process,
           .thread = thread.number,
           .title = thread.title.empty() ? fmt::format("Thread {}", thread.number) : thread.title,
           .on_device = thread.process.device.has_value(),
           .nests = thread.nests,
           .device = thread.process.device.value_or(0),
           .is_summary = thread.process.is_summary});
    };
    catalog.places.push_back({find_or_add(tracks, {process, thread.number}, add_track)});
  }
  for (const auto& [process, name] : records.counters) catalog.counters.push_back({title_of(process), name});

  const SourceLines lines(records.user_files);
  for (std::size_t id = 0; id < records.facts.size(); ++id) {
    if (const NameId frame = records.facts[id].frame; frame != no_name)
      records.kinds[id].detail = catalog.details.intern(lines.line_of(records.texts[frame]));
  }
}

}  // namespace ada
