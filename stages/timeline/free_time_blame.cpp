#include "stages/timeline/free_time_blame.hpp"

#include <algorithm>

namespace ada {

FreeTimeBlame::FreeTimeBlame(const Catalog& catalog, std::span<const KindFacts> facts, CallStacks& stacks)
    : catalog_(catalog), stacks_(stacks), threads_(catalog.tracks.size()) {
  for (const KindFacts& kind : facts) {
    const TrackId track = catalog.places[kind.thread].track;
    if (kind.role == SpanRole::gc_pause && !std::exchange(threads_[track].is_of_collector, true))
      collector_tracks_.push_back(track);
  }
}

void FreeTimeBlame::add_gap(const DeviceGap& gap, GapLabels labels, Nanos now, Gap* long_gap) {
  // A longer gap after a short kernel has some other cause than the next launch.
  constexpr Nanos longest_launch = 50 * microsecond;
  for (std::uint8_t cause = 0; const Window time : gap.by_cause()) {
    Piece piece{time, gap.device, static_cast<FreeCause>(cause++), labels, long_gap};
    if (time.from == time.to) continue;
    if (piece.cause == FreeCause::not_issued || piece.cause == FreeCause::queued) {
      const TrackId track = piece.cause == FreeCause::not_issued ? gap.issuer : gap.launcher;
      add_piece(track, std::move(piece), now);
    } else {
      book(piece, no_name, no_name, time);
      close_piece(piece);
    }
  }
  if (!labels.is_in_verdict()) return;
  for (const TrackId track : collector_tracks_) add_piece(track, {{gap.start, gap.end}}, now);
  blamed.in_unseen_graphs +=
      std::min(gap.in_unseen_graph, gap.end - (gap.launch < 0 ? gap.start : gap.launched));
  if (gap.follows_short_kernel && !gap.precedes_replay && gap.launch >= 0 && gap.launched > gap.start) {
    ++blamed.short_kernels;
    blamed.after_short_kernels += std::min(gap.launched - gap.start, longest_launch);
  }
}

// Catching up first keeps the pieces few on a thread that has no spans for a long time.
void FreeTimeBlame::add_piece(TrackId track, Piece piece, Nanos now) {
  advance(track, now);
  threads_[track].pieces.push_back(std::move(piece));
}

void FreeTimeBlame::blame_pieces(TrackId track, Nanos until) {
  std::vector<Piece>& pieces = threads_[track].pieces;
  for (Piece& piece : pieces) blame(track, piece, until);
  std::erase_if(pieces, [this](const Piece& piece) {
    if (piece.time.from == piece.time.to) close_piece(piece);
    return piece.time.from == piece.time.to;
  });
}

void FreeTimeBlame::blame(TrackId track, Piece& piece, Nanos until) {
  until = std::min(until, piece.time.to);
  for (Nanos& now = piece.time.from; now < until;) {
    const HostActivity activity = stacks_.at(track, now);
    const Nanos length = std::min(until, activity.until) - now;
    now += length;
    if (threads_[track].is_of_collector) {
      blamed.collecting_garbage += activity.call == no_name ? 0 : length;
      continue;
    }
    book(piece, activity.call, activity.source, {now - length, now});
    if (piece.labels.step == GapLabels::lead_in && activity.loads_data) blamed.loading_first_data += length;
    if (!piece.labels.is_in_verdict()) continue;
    if (activity.compiler != no_name) blamed.compiling[{piece.cause, activity.compiler}] += length;
    if (activity.loads_data) blamed.loading_data += length;
    if (activity.is_in_python && !activity.loads_data) blamed.in_python += length;
  }
}

void FreeTimeBlame::book(Piece& piece, NameId call, NameId source, Window time) {
  blamed.free_time[{piece.device, static_cast<std::uint32_t>(piece.cause), call, source, piece.labels}].add(
      {time.to - time.from, time});
  if (piece.long_gap != nullptr) piece.by_call[{call, source}] += time.to - time.from;
}

void FreeTimeBlame::close_piece(const Piece& piece) const {
  if (piece.by_call.empty()) return;
  const auto [key, time] = *std::ranges::max_element(piece.by_call, {}, [this](const auto& item) {
    return std::tuple(item.second, catalog_.ops[item.first.first], catalog_.details[item.first.second]);
  });
  FreeTime& largest = piece.long_gap->largest_part;
  if (time > largest.time)
    largest = {std::to_string(piece.device), piece.cause, std::string(catalog_.ops[key.first]),
               std::string(catalog_.details[key.second]), time};
}

}  // namespace ada
