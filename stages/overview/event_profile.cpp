#include <algorithm>

#include "stages/overview/overview.hpp"
#include "stages/overview/prominent.hpp"

namespace ada {

Profile summed_over_owners(const Profile& profile, std::size_t most) {
  const Names& events = profile.catalog->events();
  std::vector<Nanos> self(events.size(), 0);
  for (const OpTotals& totals : profile.ops) self[totals.event] += totals.self;
  const std::vector<bool> chosen = heaviest_names(events, self, most);

  Profile sums{.catalog = profile.catalog};
  boost::unordered_flat_map<NameId, std::size_t> places;
  for (std::size_t i = 0; i < profile.ops.size(); ++i) {
    if (!chosen[profile.ops[i].event]) continue;
    const std::size_t place = places.try_emplace(profile.ops[i].event, places.size()).first->second;
    sums.ops.resize(places.size());
    sums.sketches.resize(places.size());
    sums.sketches[place].merge(profile.sketches[i]);
    const OpTotals& calls = profile.ops[i];
    OpTotals& sum = sums.ops[place];
    sum.event = calls.event;
    sum.merge(calls);
    sum.self += calls.self;
    if (calls.first_index > sum.first_index) continue;
    sum.first_index = calls.first_index;
    sum.first = calls.first;
    sum.first_self = calls.first_self;
  }
  return sums;
}

}  // namespace ada
