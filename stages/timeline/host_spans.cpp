#include "stages/model/find_or_add.hpp"
#include "stages/timeline/timeline_builder.hpp"

namespace ada {

void add_host_spans(Recording& profile, const TimelineAnalysis& timeline, TaskIndex& index) {
  const Catalog& from = *timeline.catalog;
  std::vector<std::optional<KindId>> kinds(from.kinds().size());
  std::map<std::pair<TrackId, StepNumber>, PlaceId> places;
  const auto copy_kind = [&](const SpanKind& kind) {
    Catalog& to = *index.catalog;
    return index.add_host_kind(
        {.op = to.ops.intern(from.ops[kind.op]),
         .owner = to.ops.intern(from.ops[kind.owner]),
         .event = to.add_event(from.events()[kind.event],
                               [&](std::string_view /*name*/) { return from.traits(kind.event); }),
         .detail = to.details.intern(from.details[kind.detail]),
         .arguments = to.add_arguments(from.arguments(kind.arguments))});
  };
  profile.timeline->spans.finish();
  for (auto span = profile.timeline->spans.cursor(); span; span.advance()) {
    if (timeline.facts[span->kind].role != SpanRole::host_call) continue;
    if (!kinds[span->kind]) kinds[span->kind] = copy_kind(from.kinds()[span->kind]);
    const TrackId track = from.places[span->place].track;
    const StepNumber step = index.steps.at(span->start);
    const auto add_place = [&] { return index.add_host_place(from.tracks[track], step); };
    profile.spans.add(
        {span->start, span->end, *kinds[span->kind], find_or_add(places, {track, step}, add_place)});
  }
}

}  // namespace ada
