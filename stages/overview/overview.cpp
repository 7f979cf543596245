#include "stages/overview/overview.hpp"

#include <algorithm>

#include "stages/reduce/ranking.hpp"

namespace ada {
namespace {

std::vector<Overview::Lane> lanes_of(const Catalog& catalog, const Prominent& prominent) {
  std::vector<Overview::Lane> lanes;
  for (std::size_t id = 0; id < catalog.tracks.size(); ++id) {
    if (prominent.tracks[id]) lanes.push_back({&catalog.tracks[id]});
  }
  std::ranges::sort(lanes, {}, [](const Overview::Lane& lane) { return display_key(*lane.track); });
  lanes.emplace_back();
  return lanes;
}

}  // namespace

Phase shown_phase(const Catalog& catalog, NameId event) {
  const EventTraits& traits = catalog.traits(event);
  return traits.on_device && !catalog.ranks_device && traits.phase == Phase::other ? Phase::compute
                                                                                   : traits.phase;
}

Overview::Overview(const Recording& recording, const Filter& filter)
    : catalog_(*recording.catalog),
      prominent_(find_prominent(recording, filter, most_names, most_tracks)),
      lanes_(lanes_of(catalog_, prominent_)),
      tracks_(catalog_.tracks.size()),
      activity_(covered_window(recording, filter), most_slices, lanes_.size()) {
  for (std::size_t id = 0; id < tracks_.size(); ++id) {
    const auto lane = std::ranges::find(lanes_.begin(), lanes_.end() - 1, &catalog_.tracks[id], &Lane::track);
    tracks_[id].lane = static_cast<std::size_t>(lane - lanes_.begin());
  }
}

void Overview::add(std::span<const Row> rows) {
  for (const Row& row : rows) add(row);
}

void Overview::finish() {
  for (TrackState& track : tracks_) book_until(track, forever);
}

inline void Overview::add(const Row& row) {
  TrackState& track = tracks_[row.track];
  if (track.booked_until < 0) ++lanes_[track.lane].tracks;
  book_until(track, row.start);
  while (!track.open.empty() && track.open.back().end < row.end) track.open.pop_back();

  const bool has_parent = !track.open.empty() && catalog_.tracks[row.track].nests;
  const bool is_too_deep = track.open.size() == most_levels;
  OpenSpan span = has_parent ? track.open.back() : OpenSpan{};
  span.end = row.end;
  span.phase = shown_phase(catalog_, row.event);
  if (has_parent && is_too_deep) span.by_owner.is_folded = span.by_event.is_folded = true;
  if (is_ranked(catalog_, row.event)) add_frames(row, span);
  if (is_too_deep) {
    ++too_deep_;
  } else {
    track.open.push_back(span);
  }
}

// Moves the span's places from its parent's frames to its own.
inline void Overview::add_frames(const Row& row, OpenSpan& span) {
  const NameId owner = prominent_.owners[row.owner] ? row.owner : CallTree::several;
  const NameId event = prominent_.events[row.event] ? row.event : CallTree::several;
  span.by_owner = by_owner_.add(span.by_owner, {owner, event, span.phase}, row.self_in_window);
  span.by_event = by_event_.add(span.by_event, {CallTree::several, event, span.phase}, row.self_in_window);
}

// Each instant goes to the latest span that covers it, as for self time.
inline void Overview::book_until(TrackState& track, Nanos time) {
  for (; !track.open.empty(); track.open.pop_back()) {
    const OpenSpan& latest = track.open.back();
    const Nanos until = std::min(latest.end, time);
    activity_.add(track.lane, track.booked_until, until, latest.phase);
    track.booked_until = until;
    if (latest.end >= time) break;
  }
  track.booked_until = time;
}

}  // namespace ada
