#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "stages/overview/activity.hpp"
#include "stages/overview/call_tree.hpp"
#include "stages/overview/prominent.hpp"
#include "stages/reduce/profile.hpp"
#include "stages/reduce/sketch.hpp"

namespace ada {

// What the web page needs beyond a Profile, in a size that no log can raise: call trees and activity over
// time.
class Overview {
 public:
  static constexpr std::size_t most_names = 500;  // of owners, and of events, in the call trees
  static constexpr std::size_t most_tracks = 24;
  static constexpr std::size_t most_slices = 480;
  static constexpr std::size_t most_levels = 32;

  struct Lane {
    const Track* track = nullptr;  // null for the last lane, which all other tracks share
    std::int64_t tracks = 0;       // that have rows
  };

  Overview(const Recording& recording, const Filter& filter);

  // Attributed rows in report order. A span whose parent was filtered out hangs from the next one around it.
  void add(std::span<const Row> rows);
  void finish();

  // Both hold the ranked side's self time.
  [[nodiscard]] const CallTree& by_owner() const { return by_owner_; }
  [[nodiscard]] const CallTree& by_event() const { return by_event_; }

  [[nodiscard]] const Activity& activity() const { return activity_; }
  [[nodiscard]] const std::vector<Lane>& lanes() const { return lanes_; }
  // Spans below the last level, which count as part of the span there.
  [[nodiscard]] std::int64_t too_deep() const { return too_deep_; }

 private:
  struct OpenSpan {
    Nanos end = 0;
    CallTree::Place by_owner;
    CallTree::Place by_event;
    Phase phase = Phase::other;
  };
  struct TrackState {
    std::vector<OpenSpan> open;  // ends never rise towards the back
    Nanos booked_until = -1;
    std::size_t lane = 0;
  };

  void add(const Row& row);
  void add_frames(const Row& row, OpenSpan& span);
  void book_until(TrackState& track, Nanos time);

  const Catalog& catalog_;
  Prominent prominent_;
  std::vector<Lane> lanes_;
  std::vector<TrackState> tracks_;
  CallTree by_owner_;
  CallTree by_event_;
  Activity activity_;
  std::int64_t too_deep_ = 0;
};

// An event's phase, but `compute` for the device's spans in a log about the host.
Phase shown_phase(const Catalog& catalog, NameId event);

// The `most` events with the most self time, each summed over all owners. `profile` has sketches.
Profile summed_over_owners(const Profile& profile, std::size_t most);

// Counts of durations in up to `most_bins` bins that divide log(duration + 1 ns) evenly from `min` to `max`.
std::vector<std::int64_t> log_histogram(const Sketch& durations, Nanos min, Nanos max,
                                        std::int64_t most_bins);

}  // namespace ada
