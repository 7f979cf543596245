#include "stages/capture/host_sweep.hpp"

#include <algorithm>

namespace ada::capture {
namespace {

constexpr std::size_t most_long_gaps = 2000;

// Python allows 1,000 frames by default. Looking no further bounds the work on any file.
constexpr std::size_t deepest_look = 2048;

// A longer gap after a short kernel has some other cause than the next launch.
constexpr Nanos longest_launch = 50 * microsecond;

}  // namespace

HostSweep::HostSweep(const Catalog& catalog, const TimelineFacts& facts, const GapSorter& gaps,
                     Windows windows)
    : catalog_(catalog),
      facts_(facts),
      windows_(std::move(windows)),
      gap_(gaps.cursor()),
      threads_(catalog.tracks.size()) {
  for (TrackId track = 0; track < threads_.size(); ++track) {
    threads_[track].is_of_collector = catalog.tracks[track].process == "Python GC";
    if (threads_[track].is_of_collector) collector_tracks_.push_back(track);
  }
  choose_longest(gaps);
}

std::optional<DeviceGap> HostSweep::clipped(DeviceGap gap) const {
  const auto own = windows_.device_gaps.find(gap.device);
  if (own == windows_.device_gaps.end() && !windows_.device_gaps.empty()) return std::nullopt;
  const Window of_device = own == windows_.device_gaps.end() ? Window{} : own->second;
  for (Nanos* time : {&gap.start, &gap.issued, &gap.launched, &gap.end})
    *time = windows_.gaps.clamp(of_device.clamp(*time));
  return gap.start < gap.end ? std::optional(gap) : std::nullopt;
}

void HostSweep::choose_longest(const GapSorter& gaps) {
  std::priority_queue<Nanos, std::vector<Nanos>, std::greater<>> longest;
  for (auto next = gaps.cursor(); next; next.advance()) {
    const std::optional<DeviceGap> gap = clipped(*next);
    if (gap) longest.push(gap->end - gap->start);
    if (longest.size() > most_long_gaps) longest.pop();
  }
  // Of the gaps as long as the shortest chosen one, only as many are taken as there is room for.
  shortest_long_gap_ = longest.empty() ? 0 : longest.top();
  for (; !longest.empty() && longest.top() == shortest_long_gap_; longest.pop()) ++ties_left_;
  answers_.longest_gaps.reserve(most_long_gaps);  // pieces point into it
}

void HostSweep::add(std::span<const Row> rows) {
  for (const Row& row : rows) {
    const KindFacts& kind = facts_.kinds[row.kind];
    if (kind.role != SpanRole::host_call && kind.role != SpanRole::gc_pause) continue;
    if (gap_ && gap_->start <= row.start) open_gaps_until(row.start);
    Thread& thread = threads_[row.track];
    advance(thread, row.start);
    if (kind.is_sync) add_sync(thread, row);
    thread.open.push_back({row.end, row.kind, within(doing_at(thread, row.start), row.end, row.kind)});
    // A span that another outlives stays beneath it, and a long chain of those would pile up.
    if (thread.open.size() == thread.tidy_at) {
      std::erase_if(thread.open, [&](const OpenSpan& span) { return span.end <= row.start; });
      thread.tidy_at = 2 * (thread.open.size() + 32);
    }
  }
}

HostAnswers HostSweep::finish() && {
  open_gaps_until(forever);
  for (Thread& thread : threads_) advance(thread, forever);
  return std::move(answers_);
}

void HostSweep::open_gaps_until(Nanos time) {
  for (; gap_ && gap_->start <= time; gap_.advance()) {
    now_ = gap_->start;
    if (const std::optional<DeviceGap> gap = clipped(*gap_)) open_gap(*gap);
  }
}

void HostSweep::open_gap(const DeviceGap& gap) {
  Gap* long_gap = note_if_long(gap);
  for (std::uint8_t number = 0; const Window part : gap.parts()) {
    Piece piece{part, gap.device, static_cast<FreeCause>(number++), long_gap};
    if (part.from == part.to) continue;
    if (piece.cause == FreeCause::not_issued || piece.cause == FreeCause::queued) {
      Thread& thread = threads_[piece.cause == FreeCause::not_issued ? gap.issuer : gap.launcher];
      add_piece(thread, std::move(piece));
    } else {
      book(piece, no_name, no_name, part.to - part.from);
      close_piece(piece);
    }
  }
  for (const TrackId track : collector_tracks_) add_piece(threads_[track], {{gap.start, gap.end}});
  if (gap.follows_short_kernel && gap.launch >= 0 && gap.launched > gap.start) {
    ++answers_.short_kernels;
    answers_.after_short_kernels += std::min(gap.launched - gap.start, longest_launch);
  }
  uncharged_ = {gap.start, gap.end};
  charge_syncs();
}

Gap* HostSweep::note_if_long(const DeviceGap& gap) {
  const Nanos length = gap.end - gap.start;
  if (length < shortest_long_gap_ || (length == shortest_long_gap_ && ties_left_-- <= 0)) return nullptr;
  Gap& noted = answers_.longest_gaps.emplace_back(Gap{
      .start = gap.start, .end = gap.end, .task = std::string(catalog_.ops[catalog_.kinds()[gap.task].op])});
  std::ranges::transform(gap.parts(), noted.by_cause.begin(),
                         [](Window part) { return part.to - part.from; });
  if (gap.launch >= 0) {
    noted.launch = gap.launch;
    noted.launch_thread = catalog_.tracks[gap.launcher].thread;
  }
  return &noted;
}

// Catching up first keeps the pieces few on a thread that has no spans for a long time.
void HostSweep::add_piece(Thread& thread, Piece piece) {
  advance(thread, now_);
  thread.pieces.push_back(std::move(piece));
}

// All spans of the thread that start before `until` are known.
inline void HostSweep::advance(Thread& thread, Nanos until) {
  for (Piece& piece : thread.pieces) blame(thread, piece, until);
  if (!thread.pieces.empty()) {
    std::erase_if(thread.pieces, [this](const Piece& piece) {
      if (piece.time.from == piece.time.to) close_piece(piece);
      return piece.time.from == piece.time.to;
    });
  }
  while (!thread.open.empty() && thread.open.back().end <= until) thread.open.pop_back();
}

HostSweep::Doing HostSweep::within(Doing outer, Nanos end, KindId kind) const {
  const Kind& names = catalog_.kinds()[kind];
  const KindFacts& facts = facts_.kinds[kind];
  return {.call = names.owner,
          .source = names.detail == no_name ? outer.source : names.detail,
          .compiler = outer.compiler == no_name && facts.compiles ? names.owner : outer.compiler,
          .loads_data = outer.loads_data || facts.loads_data,
          .is_in_python = facts.is_python_function,
          .syncs = outer.syncs || facts.is_sync,
          .until = std::min(outer.until, end)};
}

inline HostSweep::Doing HostSweep::doing_at(const Thread& thread, Nanos time) const {
  const auto innermost = std::ranges::find_if(thread.open.rbegin(), thread.open.rend(),
                                              [&](const OpenSpan& span) { return span.end > time; });
  if (innermost == thread.open.rend()) return {};
  if (time < innermost->doing.until) return innermost->doing;
  // It has outlived a span around it.
  Doing doing;
  for (const OpenSpan& span : std::span(thread.open).last(std::min(thread.open.size(), deepest_look))) {
    if (span.end > time) doing = within(doing, span.end, span.kind);
  }
  return doing;
}

void HostSweep::blame(const Thread& thread, Piece& piece, Nanos until) {
  until = std::min(until, piece.time.to);
  for (Nanos& now = piece.time.from; now < until;) {
    const Doing doing = doing_at(thread, now);
    const Nanos length = std::min(until, doing.until) - now;
    now += length;
    if (thread.is_of_collector) {
      answers_.collecting_garbage += doing.call == no_name ? 0 : length;
      continue;
    }
    book(piece, doing.call, doing.source, length);
    if (doing.compiler != no_name) answers_.compiling[{piece.cause, doing.compiler}] += length;
    if (doing.loads_data) answers_.loading_data += length;
    if (doing.is_in_python && !doing.loads_data) answers_.in_python += length;
  }
}

void HostSweep::book(Piece& piece, NameId call, NameId source, Nanos time) {
  answers_.free_time[{piece.device, static_cast<std::uint32_t>(piece.cause), call, source}] += time;
  if (piece.long_gap != nullptr) piece.parts[{call, source}] += time;
}

void HostSweep::close_piece(const Piece& piece) const {
  if (piece.parts.empty()) return;
  const auto [key, time] = *std::ranges::max_element(
      piece.parts, {}, [](const auto& part) { return std::pair(part.second, part.first); });
  FreeTime& largest = piece.long_gap->largest_part;
  if (time > largest.time)
    largest = {std::to_string(piece.device), piece.cause, std::string(catalog_.ops[key.first]),
               std::string(catalog_.details[key.second]), time};
}

void HostSweep::add_sync(const Thread& thread, const Row& row) {
  if (row.start >= windows_.syncs.to || (row.end <= windows_.syncs.from && row.start < windows_.syncs.from))
    return;
  const Doing around = doing_at(thread, row.start);
  if (around.syncs) return;  // this is its twin in the runtime
  const NameId source = around.source;
  SyncTime& sum = answers_.syncs[{row.owner, source}];
  ++sum.count;
  sum.blocked += windows_.syncs.clamp(row.end) - windows_.syncs.clamp(row.start);
  if (gap_ || row.end < uncharged_.to) syncs_.push({row.end, row.start, {row.owner, source}});
  charge_syncs();
}

// A sync that returns into a gap has let the queue run dry. Without it, the host would have been ahead by the
// time that it was blocked.
void HostSweep::charge_syncs() {
  for (; !syncs_.empty() && syncs_.top().end < uncharged_.to; syncs_.pop()) {
    const EndedSync& sync = syncs_.top();
    if (sync.end < uncharged_.from) continue;
    const Nanos from = std::max(uncharged_.from, sync.start);
    const Nanos cost = std::min(uncharged_.to - from, sync.end - sync.start);
    answers_.syncs[sync.key].free_after += cost;
    uncharged_.from = from + cost;
  }
}

}  // namespace ada::capture
