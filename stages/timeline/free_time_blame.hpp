#pragma once

#include <boost/unordered/unordered_flat_map.hpp>

#include <map>
#include <vector>

#include "core/text/hash.hpp"
#include "stages/timeline/call_stacks.hpp"
#include "stages/timeline/gap_finder.hpp"

namespace ada {

// Where a gap counts, apart from in the whole.
struct GapLabels {
  static constexpr std::int32_t none = -1;
  static constexpr std::int32_t lead_in = -2;
  static constexpr std::int32_t outside_steps = -3;

  std::int32_t step = none;  // a place in a list of steps, or one of the above
  std::int32_t iteration_kind = none;

  // Advice is about the time that the verdict is about.
  [[nodiscard]] bool is_in_verdict() const { return step >= none; }
  bool operator==(const GapLabels&) const = default;
};

// What the host was doing while the devices were free.
struct BlamedTime {
  struct Key {
    std::int32_t device;
    std::uint32_t cause;
    NameId call;
    NameId source;
    GapLabels labels;

    bool operator==(const Key&) const = default;
  };

  struct KeyHash {
    std::size_t operator()(const Key& key) const {
      return NumbersHash()(std::tuple(key.device, key.cause, key.call, key.source, key.labels.step,
                                      key.labels.iteration_kind));
    }
  };

  struct Sum {
    Nanos time = 0;
    Window longest{0, 0};

    void add(const Sum& more) {
      time += more.time;
      const auto order = [](Window stretch) { return std::pair(stretch.from - stretch.to, stretch.from); };
      if (order(more.longest) < order(longest)) longest = more.longest;
    }
  };

  boost::unordered_flat_map<Key, Sum, KeyHash> free_time;

  // Shares of the verdict's free time, which may overlap:
  Nanos loading_data = 0;
  Nanos collecting_garbage = 0;
  Nanos in_python = 0;  // in a Python function, outside any op
  Nanos in_unseen_graphs = 0;
  Nanos after_short_kernels = 0;
  std::int64_t short_kernels = 0;                           // that a gap follows
  std::map<std::pair<FreeCause, NameId>, Nanos> compiling;  // by the call that compiles

  Nanos loading_first_data = 0;  // in the lead-in
};

// Lets the pieces of the gaps meet the host's open spans.
class FreeTimeBlame {
 public:
  FreeTimeBlame(const Catalog& catalog, std::span<const KindFacts> facts, CallStacks& stacks);

  // `now` is not after its start, and never falls. `long_gap`, if not null, gets its largest piece.
  void add_gap(const DeviceGap& gap, GapLabels labels, Nanos now, Gap* long_gap);

  // All spans of the thread that start before `until` are open or closed.
  void advance(TrackId track, Nanos until) {
    if (!threads_[track].pieces.empty()) blame_pieces(track, until);
    stacks_.close_until(track, until);
  }

  BlamedTime blamed;

 private:
  // A stretch of a gap that waits to be blamed on what a thread does.
  struct Piece {
    Window time;
    std::int32_t device;
    FreeCause cause;
    GapLabels labels;
    Gap* long_gap;                                                        // if it is of one
    boost::unordered_flat_map<std::pair<NameId, NameId>, Nanos> by_call;  // only for that
  };

  struct Thread {
    std::vector<Piece> pieces;
    bool is_of_collector = false;
  };

  void add_piece(TrackId track, Piece piece, Nanos now);
  void blame_pieces(TrackId track, Nanos until);
  void blame(TrackId track, Piece& piece, Nanos until);
  void book(Piece& piece, NameId call, NameId source, Window time);
  void close_piece(const Piece& piece) const;

  const Catalog& catalog_;
  CallStacks& stacks_;
  std::vector<Thread> threads_;  // by track
  std::vector<TrackId> collector_tracks_;
};

}  // namespace ada
