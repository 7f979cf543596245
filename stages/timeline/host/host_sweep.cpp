#include "stages/timeline/host/host_sweep.hpp"

namespace ada {

HostSweep::HostSweep(const Setup& setup)
    : setup_(setup),
      gap_(setup.gaps.cursor()),
      stacks_(setup.catalog, setup.facts),
      blame_(setup.catalog, stacks_),
      syncs_(setup.syncs, [this](Window time, const SyncSite& site) { blame_.mark_sync(time, site); }),
      owners_(setup.catalog, setup.facts, stacks_, setup.issues, setup.backward, setup.budget) {
  owners_.list_launchers_in(setup.launchers);
  list_longest_gaps(setup.catalog, setup.gaps, setup.clipped, setup.probes, longest_gaps_);
}

void HostSweep::add(std::span<const Row> rows) {
  for (const Row& row : rows) {
    const KindFacts& kind = setup_.facts[row.kind];
    if (kind.role != SpanRole::host_call && kind.role != SpanRole::gc_pause) continue;
    catch_up(row.start);
    if (kind.role == SpanRole::gc_pause) blame_.add_pause(row.start, row.end);
    blame_.advance(row.track, row.start);
    if (kind.call.is_sync) syncs_.add_sync(row, stacks_.at(row.track, row.start), static_cast<bool>(gap_));
    stacks_.open(row);
  }
}

// The points come first, as opening a gap closes spans.
inline void HostSweep::catch_up(Nanos time) {
  owners_.look_until(time);
  setup_.probes.look_until(time, stacks_);
  for (; gap_ && gap_->start <= time; gap_.advance()) {
    const std::optional<DeviceGap> gap = setup_.clipped(*gap_);
    if (!gap) continue;
    blame_.add_gap(*gap, setup_.scope_of(*gap), gap_->start);
    if (!gap->is_lead_in) syncs_.add_gap({gap->start, gap->end});
  }
}

HostAnswers HostSweep::finish(const Durations& unlaunched) && {
  catch_up(forever);
  for (TrackId track = 0; track < setup_.catalog.tracks.size(); ++track) blame_.advance(track, forever);
  return {std::move(blame_.blamed), std::move(syncs_.syncs), std::move(longest_gaps_),
          owners_.result(unlaunched)};
}

}  // namespace ada
