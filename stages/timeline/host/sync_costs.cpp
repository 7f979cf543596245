#include "stages/timeline/host/sync_costs.hpp"

namespace ada {

void SyncCosts::add_sync(const Row& row, const HostActivity& around, bool may_gaps_follow) {
  if (row.start >= window_.to || (row.end <= window_.from && row.start < window_.from)) return;
  if (around.syncs) return;  // the same sync, a layer further down
  const SyncSite site{row.owner, around.source, around.op};
  syncs[site].add({.count = 1, .blocked = window_.clamp(row.end) - window_.clamp(row.start)});
  if (may_gaps_follow || row.end < uncharged_.to) waiting_.push({row.end, row.start, site});
  charge();
}

void SyncCosts::add_gap(Window gap) {
  uncharged_ = gap;
  charge();
}

void SyncCosts::charge() {
  for (; !waiting_.empty() && waiting_.top().end < uncharged_.to; waiting_.pop()) {
    const EndedSync& sync = waiting_.top();
    if (sync.end < uncharged_.from) continue;
    const Nanos from = std::max(uncharged_.from, sync.start);
    const Nanos cost = std::min(uncharged_.to - from, sync.end - sync.start);
    syncs[sync.site].free_after += cost;
    uncharged_.from = from + cost;
    blame_.mark_sync({from, from + cost}, sync.site);
  }
}

}  // namespace ada
