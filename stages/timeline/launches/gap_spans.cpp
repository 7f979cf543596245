#include <fmt/core.h>

#include "stages/timeline/launches/gap_finder.hpp"

namespace ada {

void add_gap_spans(const GapSorter& gaps, std::string_view device_name, TimelineRecords& records) {
  Catalog& catalog = *records.catalog;
  const NameId event =
      catalog.add_event("free", [](std::string_view /*name*/) { return EventTraits{.on_device = true}; });
  const auto first_kind = static_cast<KindId>(records.kinds.size());
  for (const std::string_view cause : free_cause_names) {
    const NameId op = catalog.ops.intern(cause);
    records.kinds.push_back({.op = op, .owner = op, .event = event});
    records.facts.emplace_back();
  }

  std::map<int, PlaceId> places;
  for (const TimelineThread& thread : records.threads) {
    if (thread.process.device && !thread.nests) places.try_emplace(*thread.process.device);
  }
  for (auto& [device, place] : places) {
    place = static_cast<PlaceId>(catalog.places.size());
    catalog.places.push_back(
        {catalog.add_track({.process = fmt::format("{} {} free time", device_name, device),
                            .title = "Why it is free",
                            .on_device = true,
                            .nests = false,
                            .device = device,
                            .is_summary = true})});
  }

  for (auto gap = gaps.cursor(); gap; gap.advance()) {
    for (KindId kind = first_kind; const auto [from, to] : gap->by_cause()) {
      if (from < to && !gap->is_lead_in)
        records.recording->spans.add({from, to, kind, places.at(gap->device)});
      ++kind;
    }
  }
}

}  // namespace ada
