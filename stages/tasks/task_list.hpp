#pragma once

#include <cstdint>

#include "core/io/spill_array.hpp"
#include "core/model/span.hpp"

namespace ada {

// A kernel or a collective, with what its table's row and its span in the timeline each tell.
struct DeviceTask {
  static constexpr Nanos not_issued = -1;

  Nanos start;
  Nanos end;
  Nanos issue;     // when the program asked for it; for a graph's task, for the replay
  TrackId issuer;  // in the timeline's catalog
  // These three are in the TaskIndex.
  KindId kind;
  std::uint32_t signature;
  PlaceId place : 31;
  bool is_replayed : 1;
};

// All tasks of a profile, whatever the filters keep, in order of their starts.
using TaskList = SpillArray<DeviceTask>;

}  // namespace ada
