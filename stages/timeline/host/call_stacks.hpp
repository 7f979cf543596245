#pragma once

#include <algorithm>
#include <span>
#include <vector>

#include "stages/timeline/records/records.hpp"

namespace ada {

// What a thread is doing, by the spans that cover an instant. Calls are in Catalog::ops, and sources in
// Catalog::details.
struct HostActivity {
  NameId call = no_name;
  NameId source = no_name;
  NameId op = no_name;        // the outermost
  NameId compiler = no_name;  // the outermost call that compiles
  bool loads_data = false;
  bool is_in_python = false;
  bool syncs = false;
  Nanos until = forever;  // the first of those spans ends
};

// The open spans of each host thread, as a timeline's spans come in report order.
class CallStacks {
 public:
  struct OpenSpan {
    Nanos start;
    Nanos end;
    KindId kind;
    std::uint32_t origin;   // for a backward node: what TaskOwners knows of its forward op; 0 for nothing
    HostActivity activity;  // while it is the innermost, up to `activity.until`
  };

  CallStacks(const Catalog& catalog, std::span<const KindFacts> facts)
      : catalog_(catalog), facts_(facts), threads_(catalog.tracks.size()) {}

  void open(const Row& row);

  void close_until(TrackId track, Nanos time) {
    std::vector<OpenSpan>& open = threads_[track].open;
    while (!open.empty() && open.back().end <= time) open.pop_back();
  }

  // All spans of the thread that start by then are open or closed.
  [[nodiscard]] HostActivity at(TrackId track, Nanos time) const;

  // By start. Some may have ended.
  std::span<OpenSpan> open_on(TrackId track) {
    std::vector<OpenSpan>& open = threads_[track].open;
    return std::span(open).last(std::min(open.size(), deepest_stack));
  }

 private:
  // Python allows 1,000 frames by default. Looking no further bounds the work on any file.
  static constexpr std::size_t deepest_stack = 2048;

  struct Thread {
    std::vector<OpenSpan> open;
    std::size_t prune_at = 64;  // the size at which all that have ended are dropped
  };

  [[nodiscard]] HostActivity within(HostActivity outer, Nanos end, KindId kind) const;

  const Catalog& catalog_;
  std::span<const KindFacts> facts_;
  std::vector<Thread> threads_;  // by track
};

}  // namespace ada
