#include <algorithm>
#include <map>
#include <string>

#include "stages/capture/raw/device_join.hpp"

namespace ada::capture::raw {

void join_collectives(Sorted<PartRun> parts, const SpillArray<CalledCollective>& collectives,
                      const RawMetadata& metadata, TimelineEmitter& emitter, TrafficSums& traffic,
                      RawDetailRows* table) {
  struct Numbering {
    std::uint32_t latest = none;
    std::int64_t number = -1;
  };
  std::map<std::pair<std::uint16_t, Hash>, Numbering> groups;
  const Nanos begin = metadata.settings.begin;
  parts.finish();
  for (auto part = parts.cursor(); part;) {
    const PartRun first = *part;
    const CalledCollective called = collectives[first.collective];
    const std::string_view type = metadata.texts[called.name];
    const bool is_point_to_point = type.find("send") != std::string_view::npos ||
                                   type.find("Send") != std::string_view::npos ||
                                   type.find("receive") != std::string_view::npos;
    Hash group = called.group;
    CollectiveRun run{forever, -1, called.launch, called.bytes, first.is_in_graph};
    for (; part && part->collective == first.collective && part->device == first.device &&
           part->run == first.run;
         part.advance()) {
      if (part->is_on_main_stream)
        std::tie(run.start, run.end) =
            std::pair(std::min(run.start, part->start), std::max(run.end, part->end));
      if (part->part == no_text || metadata.settings.is_level0()) continue;
      const auto work = metadata.texts.value<PartWork>(part->part);
      if (group == 0) group = work.group;
      emitter.add_part(emitter.group_thread(first.device, group), work.plane, work, part->start, part->end);
      if (part->start >= begin) traffic.add(work.plane, work, part->start, part->end, is_point_to_point);
    }
    traffic.end_collective();
    if (run.end < 0 || run.start < begin) continue;
    const PlaceId thread = emitter.group_thread(first.device, group);
    Numbering& numbering = groups[{first.device, group}];
    if (std::exchange(numbering.latest, first.collective) != first.collective) ++numbering.number;
    const std::string name =
        emitter.add_collective(thread, called.name, group, numbering.number, first.run, run);
    if (table != nullptr) table->add_collective(name, called, first.device, {run.start, run.end});
  }
}

}  // namespace ada::capture::raw
