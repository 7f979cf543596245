#include "stages/capture/kernels.hpp"

#include <numeric>

namespace ada::capture {

void Kernels::add_communication(const Span& span, std::string_view name) {
  const PlaceFacts& place = index_.places[span.place];
  if (place.part == Part::twin) {
    twins_.add(span);
    return;
  }
  dump_.spans.add(span);
  DeviceWork& work = *dump_.device_work;
  Collective collective{.start = span.start,
                        .duration = span.end - span.start,
                        .device = work.names.intern(index_.labels[place.device]),
                        .step = index_.catalog->places[span.place].step};
  work.set_name(collective, name);
  collectives_.add(collective);
}

// A twin within a collective is that same call. One that stands alone is all that the table says of it.
CollectiveSorter Kernels::finish() {
  twins_.finish();
  collectives_.finish();
  std::map<std::string_view, Nanos> covered_until;  // by device
  auto collective = collectives_.cursor();
  for (auto twin = twins_.cursor(); twin; twin.advance()) {
    const Nanos middle = std::midpoint(twin->start, twin->end);
    for (; collective && collective->start <= middle; collective.advance()) {
      Nanos& until = covered_until[dump_.device_work->names[collective->device]];
      until = std::max(until, collective->start + collective->duration);
    }
    if (covered_until[index_.labels[index_.places[twin->place].device]] < middle) dump_.spans.add(*twin);
  }
  return std::move(collectives_);
}

std::map<std::pair<int, std::int64_t>, Window> Kernels::step_extents() const {
  std::map<std::pair<int, std::int64_t>, Window> steps;
  for (PlaceId place = 0; place < extents_.size(); ++place) {
    const auto [track, step] = index_.catalog->places[place];
    if (step < 0 || extents_[place].from == forever) continue;
    Window& extent =
        steps.try_emplace({index_.catalog->tracks[track].device, step}, extents_[place]).first->second;
    extent = {std::min(extent.from, extents_[place].from), std::max(extent.to, extents_[place].to)};
  }
  return steps;
}

}  // namespace ada::capture
