#include "stages/capture/gc_spans.hpp"

#include <fmt/core.h>

#include <map>

namespace ada::capture {

void add_gc_spans(const CaptureInfo& info, Nanos threshold, const FilterOptions& filter,
                  const ImportTarget& target, SpillArray<Span>& unplaced) {
  if (info.gc_record.empty()) return;
  // A misplaced pause must not move the start that --from and --to count from.
  const bool is_rough = info.clock.alignment == gc::Alignment::rough;
  const bool are_placed =
      info.clock.alignment != gc::Alignment::none && !(is_rough && (filter.has_window() || filter.steps));
  Catalog& catalog = *target.index.catalog;
  const NameId op = catalog.ops.intern("Python GC");
  const KindId kind = target.index.add_host_kind(
      {.op = op, .owner = op, .event = catalog.add_event("GC", [](auto) { return EventTraits{}; })});
  const std::string process = is_rough ? "Python GC (rough clock)" : "Python GC";
  std::map<std::int64_t, PlaceId> places;
  gc::read_pauses(
      info.gc_record, info.clock, threshold, target.recording.problems, [&](const gc::Pause& pause) {
        ++target.recording.records;
        if (!are_placed) {
          unplaced.push_back({pause.start, pause.end, kind, 0});
          return;
        }
        const auto [place, is_new] = places.try_emplace(pause.pid);
        if (is_new) {
          place->second =
              target.index.add_host_place({.process = process,
                                           .thread = pause.pid,
                                           .title = fmt::format("{}, process {}", process, pause.pid),
                                           .nests = false});
        }
        target.recording.spans.add({pause.start, pause.end, kind, place->second});
      });
}

}  // namespace ada::capture
