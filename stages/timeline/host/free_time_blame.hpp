#pragma once

#include <boost/unordered/unordered_flat_map.hpp>

#include <array>
#include <cstdint>
#include <tuple>
#include <vector>

#include "core/text/hash.hpp"
#include "stages/model/device_work.hpp"
#include "stages/timeline/host/call_stacks.hpp"
#include "stages/timeline/launches/gap_finder.hpp"

namespace ada {

// Why the next task had not started. Where several reasons hold, the last one counts.
enum class IdleReason : std::uint8_t {
  short_gap,
  long_gap,
  sync,
  compiling,
  data_loader,
  garbage_collection,
  memory_copy  // the task was launched, and the device copied memory
};

// What the host was doing while the devices were free.
struct BlamedTime {
  // The scope of the time from the first step's start to the first task.
  static constexpr std::int32_t lead_in = -1;

  struct Key {
    std::int32_t device;
    FreeCause cause;
    IdleReason reason;
    NameId call;
    NameId source;
    NameId reason_call;  // the call that compiles, or the op around the sync
    NameId sync_source;
    std::int32_t scope;  // see TimelineAnalysis::scope_at

    [[nodiscard]] auto fields() const {
      return std::tuple(device, cause, reason, call, source, reason_call, sync_source, scope);
    }
    bool operator==(const Key&) const = default;
    friend std::size_t hash_value(const Key& key) { return NumbersHash()(key.fields()); }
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

  boost::unordered_flat_map<Key, Sum> free_time;
  // These two are also in `free_time`.
  Nanos in_python = 0;  // in a Python function, outside any op
  Nanos in_unseen_graphs = 0;
};

struct SyncSite {
  NameId call;
  NameId source;
  NameId op;  // that made the call, if any did

  auto operator<=>(const SyncSite&) const = default;
};

// Lets the pieces of the gaps meet the host's open spans.
class FreeTimeBlame {
 public:
  FreeTimeBlame(const Catalog& catalog, CallStacks& stacks, BlamedTime& blamed)
      : stacks_(stacks), blamed_(blamed), pieces_(catalog.tracks.size()) {}

  // In these two, `now` is not after the start of the gap or the pause, and never falls.
  void add_gap(const DeviceGap& gap, std::int32_t scope, Nanos now);
  void add_pause(Nanos now, Nanos end);

  // That much of the latest gap is due to a sync. None of it has been blamed yet.
  void mark_sync(Window time, const SyncSite& site);

  // All spans of the thread that start before `until` are open or closed.
  void advance(TrackId track, Nanos until) {
    if (!pieces_[track].empty()) blame_pieces(track, until);
    stacks_.close_until(track, until);
  }

 private:
  // A stretch of a gap that waits to be blamed on what a thread does.
  struct Piece {
    Window time;
    BlamedTime::Key key;
  };

  void blame_pieces(TrackId track, Nanos until);
  void blame(TrackId track, Piece& piece, Nanos until);

  CallStacks& stacks_;
  BlamedTime& blamed_;
  std::vector<std::vector<Piece>> pieces_;  // by track
  std::array<TrackId, 2> latest_tracks_{};
  Nanos paused_until_ = 0;  // by Python's garbage collector
};

}  // namespace ada
