#pragma once

#include <map>
#include <vector>

#include "core/model/durations.hpp"
#include "stages/capture/kernels.hpp"
#include "stages/capture/timeline_events.hpp"

namespace ada::capture {

// Splits each collective into transfer and wait, by the parts of its group that start within it.
class CollectiveSplitter {
 public:
  using Parts = ExternalSorter<CollectivePart, ByKey<&CollectivePart::start>>;

  // `parts` are sorted. See TimelineFacts::group_threads.
  CollectiveSplitter(const Parts& parts, const std::vector<PlaceId>& group_threads, CollectiveSorter& output)
      : part_(parts.cursor()), group_threads_(group_threads), output_(output) {}

  // In order of their starts.
  void add(const Collective& collective, PlaceId thread);
  void finish();

 private:
  struct Open {
    Collective collective;
    IntervalUnion<> transfer;
    Nanos longest_wait = -1;
    bool has_parts = false;
  };

  void take_parts_before(Nanos time);
  void close(std::vector<Open>& group, Nanos ending_by);

  Parts::Cursor part_;
  const std::vector<PlaceId>& group_threads_;
  CollectiveSorter& output_;
  std::map<PlaceId, std::vector<Open>> open_;  // by group; mostly one each
};

}  // namespace ada::capture
