#pragma once

#include <string>
#include <vector>

#include "core/model/notes.hpp"
#include "stages/reduce/profile.hpp"

namespace ada {

struct OwnerTime {
  std::string name;
  Nanos self = 0;
  std::int64_t spans = 0;
  PhaseTimes phases{};
};

// Where one side's time went: the host's, or the device's for formats that describe the device.
struct Ranking {
  Nanos wall = 0;  // from the first start to the last end
  // Summed over the tracks:
  Nanos busy = 0;
  Nanos waiting = 0;
  Nanos idle = 0;
  std::int64_t tracks = 0;

  Nanos self = 0;                         // of all owners; busy + waiting unless spans overlap
  Nanos other_side = 0;                   // self time on the other side, such as a GE log's [Compute] spans
  std::optional<DeviceTime> device_time;  // what people are shown of a device, in place of sums over tracks
  std::optional<Nanos> unselected_self;   // see Profile

  PhaseTimes phases{};
  std::vector<OwnerTime> owners;  // the top ones
  std::int64_t all_owners = 0;
  std::vector<Finding> findings;
  Verdict verdict;
};

Ranking rank_owners(const Profile& profile, std::size_t top);

// Whether the ranking is about this event.
inline bool is_ranked(const Catalog& catalog, NameId event) {
  return catalog.traits(event).on_device == catalog.ranks_device;
}

// What an engineer should look at first, the largest share first.
std::vector<Finding> find_causes(const Profile& profile, const Ranking& ranking);

}  // namespace ada
