#include "stages/reduce/ranking.hpp"

#include <algorithm>

#include "stages/reduce/verdict.hpp"

namespace ada {
namespace {

void add_track_times(const Profile& profile, Ranking& ranking) {
  const Catalog& catalog = *profile.catalog;
  Nanos start = forever;
  Nanos end = 0;
  Nanos covered = 0;
  bool overlaps = false;
  for (std::size_t i = 0; i < profile.tracks.size(); ++i) {
    const TrackTime& time = profile.tracks[i];
    if (catalog.tracks[i].on_device != catalog.ranks_device || time.end == time.start) continue;
    ++ranking.tracks;
    start = std::min(start, time.start);
    end = std::max(end, time.end);
    ranking.idle = saturating_add(ranking.idle, time.idle);
    covered += time.end - time.start - time.idle;
    overlaps = overlaps || !catalog.tracks[i].nests;
  }
  ranking.wall = std::max<Nanos>(0, end - start);
  ranking.waiting = ranking.phases[index_of(Phase::wait)];
  ranking.busy = ranking.self - ranking.waiting;
  if (overlaps) ranking.busy = std::min(ranking.busy, covered);
}

}  // namespace

Ranking rank_owners(const Profile& profile, std::size_t top) {
  const Catalog& catalog = *profile.catalog;
  Ranking ranking{.device_time = profile.device_time, .unselected_self = profile.unselected_self};
  std::vector<Nanos> self(catalog.ops.size(), 0);
  std::vector<NameId> owners;
  std::vector<bool> is_owner(catalog.ops.size(), false);
  for (const OpTotals& totals : profile.ops) {
    if (!is_ranked(catalog, totals.event)) {
      ranking.other_side += totals.self;
      continue;
    }
    if (!is_owner[totals.owner]) owners.push_back(totals.owner);
    is_owner[totals.owner] = true;
    self[totals.owner] += totals.self;
    ranking.self += totals.self;
    ranking.phases[index_of(catalog.traits(totals.event).phase)] += totals.self;
  }

  ranking.all_owners = std::ssize(owners);
  top = std::min(top, owners.size());
  std::ranges::partial_sort(owners, owners.begin() + static_cast<std::ptrdiff_t>(top), {},
                            [&](NameId owner) { return std::pair(-self[owner], catalog.ops[owner]); });
  boost::unordered_flat_map<NameId, std::size_t> places;
  for (const NameId owner : std::span(owners).first(top)) {
    places[owner] = ranking.owners.size();
    ranking.owners.push_back({.name = std::string(catalog.ops[owner]), .self = self[owner]});
  }
  for (const OpTotals& totals : profile.ops) {
    const auto place = places.find(totals.owner);
    if (place == places.end() || !is_ranked(catalog, totals.event)) continue;
    OwnerTime& owner = ranking.owners[place->second];
    owner.spans += totals.count;
    owner.phases[index_of(catalog.traits(totals.event).phase)] += totals.self;
  }

  add_track_times(profile, ranking);
  ranking.findings = find_causes(profile, ranking);
  ranking.verdict = verdict_of(profile, ranking);
  return ranking;
}

}  // namespace ada
