#pragma once

#include "stages/attribute/row_reader.hpp"
#include "stages/model/recording.hpp"
#include "tests/support/support.hpp"

namespace ada::test {

// Spans by hand, and the rows that a stage would get of them.
struct MadeRows {
  void add(std::string_view op, Nanos start, Nanos end, TrackId track = 0, EventTraits traits = {}) {
    while (catalog->tracks.size() <= track)
      catalog->add_track({.on_device = traits.on_device, .nests = !traits.on_device});
    const NameId name = catalog->ops.intern(op);
    const NameId event = catalog->add_event(name_of(traits.phase), [&](std::string_view) { return traits; });
    dump.spans.add({start, end, catalog->add_kind({.op = name, .owner = name, .event = event}), track});
  }

  std::vector<Row> rows() {
    std::vector<Row> all;
    dump.spans.finish();
    RowReader(dump.spans, *catalog).read(all, 1000);
    return all;
  }

  // In the order in which they become final.
  std::vector<Row> attributed(Window window = {}) {
    std::vector<Row> all;
    SelfTimeSweep<NoOwnerRule> sweep({*catalog, window, space.budget(), [&](std::span<const Row> some) {
                                        all.insert(all.end(), some.begin(), some.end());
                                      }});
    sweep.add(rows());
    tracks = sweep.finish();
    return all;
  }

  SortSpace space{Budget{}};
  std::shared_ptr<Catalog> catalog = std::make_shared<Catalog>();
  Recording dump{space, catalog};
  std::vector<TrackTime> tracks;
};

template <class Items, class Member>
std::vector<std::int64_t> figures_of(const Items& items, Member member) {
  std::vector<std::int64_t> figures;
  figures.reserve(items.size());
  for (const auto& item : items) figures.push_back(static_cast<std::int64_t>(item.*member));
  return figures;
}

using Figures = std::vector<std::int64_t>;

}  // namespace ada::test
