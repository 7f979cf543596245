#pragma once

#include "stages/memory/memory_log.hpp"
#include "stages/timeline/records/records.hpp"

namespace ada::gpu {

// An event of the allocator.
struct MemoryChange {
  Nanos time;
  std::int64_t address;
  std::int64_t bytes;  // negative for a release
  PlaceId thread;
  std::int32_t device;
};

using MemoryChanges = ExternalSorter<MemoryChange, ByKey<&MemoryChange::time>>;

// Pairs the events into allocations, each under the op in which it was made. The timeline's kinds have been
// described.
void add_allocations(MemoryChanges& changes, TimelineRecords& timeline, MemoryLog& memory);

}  // namespace ada::gpu
