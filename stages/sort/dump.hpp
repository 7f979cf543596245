#pragma once

#include <any>
#include <memory>
#include <optional>

#include "core/model/catalog.hpp"
#include "core/model/notes.hpp"
#include "core/model/problems.hpp"
#include "stages/sort/span_store.hpp"

namespace ada {

// The unit that gets a set of reports: one dump of a GE log, or all of an input in another format.
struct Dump {
  Dump(SpanSpace& space, std::shared_ptr<const Catalog> names)
      : catalog(std::move(names)), spans(space), instants(space) {}

  std::shared_ptr<const Catalog> catalog;
  SpanStore spans;
  SpanStore instants;  // each ends where it starts
  std::optional<int> rank;
  std::optional<std::int64_t> declared;  // records, by the input's own count
  std::int64_t records = 0;
  Problems problems;
  std::optional<std::uint64_t> fingerprint;  // of the first record: tells a dump that is read again
  Notes notes;                               // what the format adds to the ranking
  std::any details;                          // the format's typed results, for its own reports
};

}  // namespace ada
