#pragma once

#include <boost/unordered/unordered_flat_map.hpp>

#include <map>
#include <queue>
#include <vector>

#include "core/text/hash.hpp"
#include "stages/capture/device_sweep.hpp"

namespace ada::capture {

struct SyncTime {
  std::int64_t count = 0;
  Nanos blocked = 0;
  Nanos free_after = 0;  // the free time that follows, as far as the time blocked could have covered it
};

// What the host was doing while the devices were free. Calls are in Catalog::ops, and sources in
// Catalog::details.
struct HostAnswers {
  struct Blame {
    std::int32_t device;
    std::uint32_t cause;
    NameId call;
    NameId source;

    bool operator==(const Blame&) const = default;
  };

  struct BlameHash {
    using is_avalanching = void;
    std::size_t operator()(const Blame& blame) const { return XXH3_64bits(&blame, sizeof blame); }
  };

  boost::unordered_flat_map<Blame, Nanos, BlameHash> free_time;
  std::map<std::pair<NameId, NameId>, SyncTime> syncs;  // by call and source
  std::vector<Gap> longest_gaps;

  // Parts of the free time, which may overlap:
  Nanos loading_data = 0;
  Nanos collecting_garbage = 0;
  Nanos in_python = 0;  // in a Python function, outside any op
  Nanos after_short_kernels = 0;
  std::int64_t short_kernels = 0;                           // that a gap follows
  std::map<std::pair<FreeCause, NameId>, Nanos> compiling;  // by the call that compiles
};

// Lets the parts of the gaps meet the host's spans. Both come in order of time, so only the open spans are
// held.
class HostSweep {
 public:
  struct Windows {
    Window syncs;
    Window gaps;
    std::map<int, Window> device_gaps;  // if there are any, each device's gaps are cut to its own too
  };

  HostSweep(const Catalog& catalog, const TimelineFacts& facts, const GapSorter& gaps, Windows windows);

  // All rows of the timeline, in report order.
  void add(std::span<const Row> rows);
  HostAnswers finish() &&;

 private:
  // What a thread is doing, by the spans that cover an instant.
  struct Doing {
    NameId call = no_name;
    NameId source = no_name;
    NameId compiler = no_name;  // the outermost call that compiles
    bool loads_data = false;
    bool is_in_python = false;
    bool syncs = false;
    Nanos until = forever;  // the first of those spans ends
  };

  struct OpenSpan {
    Nanos end;
    KindId kind;
    Doing doing;  // while it is the innermost, up to `doing.until`
  };

  // A part of a gap that waits to be blamed on what a thread does.
  struct Piece {
    Window time;
    std::int32_t device;
    FreeCause cause;
    Gap* long_gap;                                                      // if it is of one
    boost::unordered_flat_map<std::pair<NameId, NameId>, Nanos> parts;  // only for that
  };

  struct Thread {
    std::vector<OpenSpan> open;  // by start
    std::size_t tidy_at = 64;    // the size at which all that have ended are dropped
    std::vector<Piece> pieces;
    bool is_of_collector = false;
  };

  struct EndedSync {
    Nanos end;
    Nanos start;
    std::pair<NameId, NameId> key;

    auto operator<=>(const EndedSync&) const = default;
  };

  [[nodiscard]] std::optional<DeviceGap> clipped(DeviceGap gap) const;
  void choose_longest(const GapSorter& gaps);
  void open_gaps_until(Nanos time);
  void open_gap(const DeviceGap& gap);
  Gap* note_if_long(const DeviceGap& gap);
  void add_piece(Thread& thread, Piece piece);
  void advance(Thread& thread, Nanos until);
  [[nodiscard]] Doing within(Doing outer, Nanos end, KindId kind) const;
  [[nodiscard]] Doing doing_at(const Thread& thread, Nanos time) const;
  void blame(const Thread& thread, Piece& piece, Nanos until);
  void book(Piece& piece, NameId call, NameId source, Nanos time);
  void close_piece(const Piece& piece) const;
  void add_sync(const Thread& thread, const Row& row);
  void charge_syncs();

  const Catalog& catalog_;
  const TimelineFacts& facts_;
  Windows windows_;
  GapSorter::Cursor gap_;
  Nanos now_ = 0;  // the start of the latest gap, before it was cut
  Nanos shortest_long_gap_ = 0;
  std::int64_t ties_left_ = 0;
  std::vector<Thread> threads_;  // by track
  std::vector<TrackId> collector_tracks_;

  std::priority_queue<EndedSync, std::vector<EndedSync>, std::greater<>> syncs_;  // that await their gap
  Window uncharged_{0, 0};                                                        // of the latest gap
  HostAnswers answers_;
};

}  // namespace ada::capture
