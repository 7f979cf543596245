#include <algorithm>
#include <map>

#include "stages/capture/raw/joins.hpp"

namespace ada::capture::raw {

void join_collectives(Sorted<PartRun> parts, const Submitted& submitted, JoinContext& context) {
  auto& [metadata, target, problems, emitter, traffic, table] = context;
  struct Numbering {
    std::uint32_t latest = none;
    std::int64_t serial = -1;
  };
  std::map<Group, Numbering> groups;
  const Nanos begin = metadata.settings.begin;
  parts.finish();
  for (auto part = parts.cursor(); part;) {
    const PartRun first = *part;
    const CalledCollective called = submitted.collectives[first.collective];
    const std::string_view type = metadata.texts[called.name];
    const bool is_point_to_point = type.find("send") != std::string_view::npos ||
                                   type.find("Send") != std::string_view::npos ||
                                   type.find("receive") != std::string_view::npos;
    CollectiveRun run{.time = {forever, -1},
                      .launch = called.launch,
                      .group = {first.device, called.group},
                      .type = called.name,
                      .run = first.run,
                      .bytes = called.bytes,
                      .is_in_graph = first.is_in_graph};
    for (; part && part->collective == first.collective && part->device == first.device &&
           part->run == first.run;
         part.advance()) {
      if (part->is_on_main_stream) run.time.widen({part->start, part->end});
      if (part->part == no_text || metadata.settings.is_level0()) continue;
      const auto work = metadata.texts.value<PartWork>(part->part);
      if (run.group.id == 0) run.group.id = work.group;
      emitter.add_part(run.group, work.plane, work, part->start, part->end);
      if (part->start >= begin) traffic.add(work.plane, work, part->start, part->end, is_point_to_point);
    }
    traffic.end_collective();
    if (run.time.to < 0 || run.time.from < begin) continue;
    Numbering& numbering = groups[run.group];
    if (std::exchange(numbering.latest, first.collective) != first.collective) ++numbering.serial;
    run.serial = numbering.serial;
    const std::string name = emitter.add_collective(run);
    if (table) table->add_collective(name, called, first.device, run.time);
  }
}

}  // namespace ada::capture::raw
