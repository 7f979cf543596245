#pragma once

#include "stages/memory/memory_log.hpp"
#include "stages/timeline/records/records.hpp"

namespace ada::gpu {

// Pairs the allocator's events into allocations, each under the op in which it was made.
class Allocations {
 public:
  struct Change {
    Nanos time;
    std::int64_t address;
    std::int64_t bytes;  // negative for a release
    PlaceId thread;
    std::int32_t device;
  };

  explicit Allocations(SortSpace& space) : changes_(space) {}

  void add(const Change& change) { changes_.add(change); }

  // The timeline's kinds have been described.
  void finish(TimelineRecords& timeline, MemoryLog& memory);

 private:
  ExternalSorter<Change, ByKey<&Change::time>> changes_;
};

}  // namespace ada::gpu
