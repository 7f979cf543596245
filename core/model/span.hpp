#pragma once

#include <cstdint>

#include "core/time/time.hpp"

namespace ada {

using KindId = std::uint32_t;   // an index into Catalog::kinds()
using TrackId = std::uint32_t;  // an index into Catalog::tracks
using PlaceId = std::uint32_t;  // an index into Catalog::places or, if there are none, a TrackId

// What every format yields. This is what gets sorted and spilled, so it stays small.
struct Span {
  Nanos start;  // 0 <= start <= end
  Nanos end;
  KindId kind;
  PlaceId place;
};
static_assert(sizeof(Span) == 24);

// Report order. Of two equal spans, the one that was added later comes first.
constexpr bool precedes(const Span& a, const Span& b) {
  return a.start < b.start || (a.start == b.start && a.end > b.end);
}

// One end of a link, such as that from a launch to its task. Both ends have the same id.
struct LinkEnd {
  Nanos time;
  std::uint64_t id;
  TrackId track;
  bool is_source;
};

// One value of a counter, which holds until the next.
struct CounterSample {
  Nanos time;
  double value;
  std::uint32_t counter;  // in Catalog::counters
};

// A span as reports see it. The fields marked "attributed" depend on later spans, and are filled in only for
// reports that ask for them.
struct Row {
  Nanos start;
  Nanos end;
  Nanos self;            // attributed
  Nanos self_in_window;  // attributed: the part of `self` between --from and --to
  std::uint64_t index;   // its position in report order, before any filter
  TrackId track;
  std::uint32_t event;  // in Catalog::events
  std::uint32_t op;     // in Catalog::ops; from the span around it if not `named`
  std::uint32_t owner;  // in Catalog::ops; attributed
  KindId kind;
  PlaceId place;
  std::uint32_t depth;  // attributed
  // Attributed: a format's owner rule may put a span, with all that it contains, into a category from 1 up.
  std::uint8_t category;
  bool opens_category;  // it is that span
  bool named;

  [[nodiscard]] Nanos duration() const { return end - start; }
};

}  // namespace ada
