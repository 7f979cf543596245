#pragma once

#include <functional>
#include <map>
#include <queue>
#include <vector>

#include "stages/timeline/host/free_time_blame.hpp"

namespace ada {

struct SyncTime {
  std::int64_t count = 0;
  Nanos blocked = 0;
  Nanos free_after = 0;  // the free time that follows, as far as the time blocked could have covered it

  void add(const SyncTime& more) {
    *this = {count + more.count, blocked + more.blocked, free_after + more.free_after};
  }
};

// A sync that returns into a gap has left the queue empty. Without it, the host would have been ahead by the
// time that it was blocked. Syncs and gaps come in order of their starts.
class SyncCosts {
 public:
  SyncCosts(Window window, FreeTimeBlame& blame) : window_(window), blame_(blame) {}

  void add_sync(const Row& row, const HostActivity& around, bool may_gaps_follow);
  void add_gap(Window gap);

  std::map<SyncSite, SyncTime> syncs;

 private:
  struct EndedSync {
    Nanos end;
    Nanos start;
    SyncSite site;

    auto operator<=>(const EndedSync&) const = default;
  };

  void charge();

  Window window_;
  FreeTimeBlame& blame_;
  std::priority_queue<EndedSync, std::vector<EndedSync>, std::greater<>> waiting_;  // for their gap
  Window uncharged_{0, 0};                                                          // of the latest gap
};

}  // namespace ada
