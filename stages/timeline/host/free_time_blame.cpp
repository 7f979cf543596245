#include "stages/timeline/host/free_time_blame.hpp"

#include <algorithm>

namespace ada {

void FreeTimeBlame::add_gap(const DeviceGap& gap, std::int32_t scope, Nanos now) {
  BlamedTime::Key key{
      .device = gap.device,
      .reason = gap.end - gap.start < shortest_long_gap ? IdleReason::short_gap : IdleReason::long_gap,
      .scope = scope};
  for (std::uint8_t cause = 0; const Window time : gap.by_cause()) {
    key.cause = static_cast<FreeCause>(cause++);
    if (time.from == time.to) continue;
    if (is_on_host(key.cause)) {
      // Catching up first keeps the pieces few on a thread that has no spans for a long time.
      advance(gap.track_for(key.cause), now);
      pieces_[gap.track_for(key.cause)].push_back({time, key});
    } else {
      BlamedTime::Key copying = key;
      copying.reason = IdleReason::memory_copy;
      const Nanos copied =
          key.cause == FreeCause::launched ? std::min(gap.in_copies, time.to - time.from) : 0;
      if (copied > 0) blamed_.free_time[copying].add({copied, time});
      blamed_.free_time[key].add({time.to - time.from - copied, time});
    }
  }
  latest_tracks_ = {gap.issuer, gap.launcher};
  if (gap.is_lead_in) return;
  blamed_.in_unseen_graphs +=
      std::min(gap.in_unseen_graph, gap.end - (gap.launch < 0 ? gap.start : gap.launched));
}

// A pause stops all of Python's threads.
void FreeTimeBlame::add_pause(Nanos now, Nanos end) {
  for (TrackId track = 0; track < pieces_.size(); ++track) advance(track, now);
  paused_until_ = std::max(paused_until_, end);
}

void FreeTimeBlame::mark_sync(Window time, const SyncSite& site) {
  for (const TrackId track : latest_tracks_) {
    std::vector<Piece>& pieces = pieces_[track];
    for (std::size_t i = 0, count = pieces.size(); i < count; ++i) {
      const Piece whole = pieces[i];
      const Window part{whole.time.clamp(time.from), whole.time.clamp(time.to)};
      if (part.from == part.to || whole.key.reason == IdleReason::sync) continue;
      pieces[i].time = part;
      pieces[i].key.reason = IdleReason::sync;
      pieces[i].key.reason_call = site.op;
      pieces[i].key.sync_source = site.source;
      if (whole.time.from < part.from) pieces.push_back({{whole.time.from, part.from}, whole.key});
      if (part.to < whole.time.to) pieces.push_back({{part.to, whole.time.to}, whole.key});
    }
  }
}

void FreeTimeBlame::blame_pieces(TrackId track, Nanos until) {
  for (Piece& piece : pieces_[track]) blame(track, piece, until);
  std::erase_if(pieces_[track], [](const Piece& piece) { return piece.time.from == piece.time.to; });
}

void FreeTimeBlame::blame(TrackId track, Piece& piece, Nanos until) {
  until = std::min(until, piece.time.to);
  for (Nanos& now = piece.time.from; now < until;) {
    const HostActivity activity = stacks_.at(track, now);
    const bool is_paused = now < paused_until_;
    const Window time{now, std::min({until, activity.until, is_paused ? paused_until_ : forever})};
    now = time.to;

    BlamedTime::Key key = piece.key;
    key.call = activity.call;
    key.source = activity.source;
    const auto overrule = [&key](IdleReason reason, NameId call) {
      std::tie(key.reason, key.reason_call, key.sync_source) = std::tuple(reason, call, no_name);
    };
    if (activity.compiler != no_name) overrule(IdleReason::compiling, activity.compiler);
    if (activity.loads_data) overrule(IdleReason::data_loader, no_name);
    if (is_paused) overrule(IdleReason::garbage_collection, no_name);
    blamed_.free_time[key].add({time.to - time.from, time});
    if (activity.is_in_python && key.reason <= IdleReason::sync && key.scope != BlamedTime::lead_in)
      blamed_.in_python += time.to - time.from;
  }
}

}  // namespace ada
