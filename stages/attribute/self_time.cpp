#include "stages/attribute/self_time.hpp"

#include <algorithm>

#include "core/model/limits.hpp"

namespace ada {
namespace {

constexpr std::size_t batch_length = 256;

// The innermost of the executions that contains the row, or null.
template <class Execution>
Execution* containing(std::vector<Execution>& executions, const Row& row) {
  if (executions.empty()) return nullptr;
  // One with the same end may have opened after the row.
  const auto contains = [&](const Execution& outer) {
    return outer.row.end >= row.end && outer.row.index <= row.index;
  };
  if (contains(executions.back())) return &executions.back();
  const auto past = std::ranges::partition_point(executions, contains);
  return past == executions.begin() ? nullptr : &past[-1];
}

}  // namespace

SelfTimeSweep::SelfTimeSweep(const Catalog& catalog, Window window, std::filesystem::path temp_dir,
                             Output output)
    : catalog_(catalog),
      window_(window),
      temp_dir_(std::move(temp_dir)),
      output_(std::move(output)),
      tracks_(catalog.tracks.size()) {
  for (std::size_t i = 0; i < tracks_.size(); ++i) tracks_[i].nests = catalog.tracks[i].nests;
}

void SelfTimeSweep::add(std::span<const Row> rows) {
  for (const Row& row : rows) {
    TrackState& track = tracks_[row.track];
    if (track.nests) {
      add_nested(track, row);
    } else {
      add_overlapping(track, row);
    }
  }
}

inline void SelfTimeSweep::add_nested(TrackState& track, const Row& row) {
  // A span that this one outlives gets no more time, whether it has ended or not.
  while (!track.open.empty() && track.open.back().end < row.end) close_latest(track, row.start);
  if (track.open.empty()) {
    book_idle(track, row);
  } else {
    track.open.back().self += row.start - track.booked_until;
  }
  track.booked_until = row.start;
  const auto depth = static_cast<std::uint32_t>(track.open.size());
  track.open.emplace_back(row).depth = depth;
  limits::nesting_depth.check(depth + 1);

  const Role role = catalog_.traits(row.event).role;
  if (role == Role::none) return;
  close_executions(track, (role == Role::execute ? row.end : row.start) - 1);
  if (role == Role::execute) {
    track.executions.push_back({.row = row});
  } else if (Execution* execution = containing(track.executions, row)) {
    execution->launches.add(role, row.owner);
  }
}

void SelfTimeSweep::add_overlapping(TrackState& track, const Row& row) {
  book_idle(track, row);
  track.booked_until = std::max(track.booked_until, row.end);
  Row attributed = row;
  attributed.self = row.duration();
  emit(attributed);
}

inline void SelfTimeSweep::close_latest(TrackState& track, Nanos now) {
  Row& row = track.open.back();
  const Nanos until = std::min(row.end, now);
  row.self += until - track.booked_until;
  track.booked_until = until;
  if (catalog_.traits(row.event).role == Role::execute) {
    containing(track.executions, row)->row = row;
  } else {
    hold_or_emit(track, row);
  }
  track.open.pop_back();
}

inline void SelfTimeSweep::hold_or_emit(TrackState& track, const Row& row) {
  Execution* execution =
      row.owner == catalog_.placeholder_owner ? containing(track.executions, row) : nullptr;
  if (execution == nullptr) {
    emit(row);
  } else {
    execution->unowned.add(row, temp_dir_);
  }
}

// All rows in these executions are closed already, as they end no later.
void SelfTimeSweep::close_executions(TrackState& track, Nanos ending_by) {
  while (!track.executions.empty() && track.executions.back().row.end <= ending_by) {
    Execution done = std::move(track.executions.back());
    track.executions.pop_back();
    Execution* outer = track.executions.empty() ? nullptr : &track.executions.back();
    if (outer == nullptr) {
      done.row.opens_execution = true;
      done.row.execution = done.launches.type();
    } else {
      outer->launches.add(done.launches);
    }

    if (outer != nullptr && done.launches.empty()) {
      // The outer one may yet find an owner. Moving the smaller backlog keeps deep nesting cheap.
      if (done.unowned.size() > outer->unowned.size()) std::swap(done.unowned, outer->unowned);
      done.unowned.drain([&](const Row& row) { outer->unowned.add(row, temp_dir_); });
      hold_or_emit(track, done.row);
      continue;
    }
    const auto book = [&, owner = done.launches.only_owner()](Row row) {
      row.owner = owner.value_or(row.owner);
      emit(row);
    };
    done.unowned.drain(book);
    book(done.row);
  }
}

inline void SelfTimeSweep::book_idle(TrackState& track, const Row& next) const {
  if (track.booked_until < 0) {
    track.time.start = window_.clamp(next.start);
  } else if (next.start > track.booked_until) {
    track.time.idle += window_.clamp(next.start) - window_.clamp(track.booked_until);
  }
  track.time.end = std::max(track.time.end, window_.clamp(next.end));
}

inline void SelfTimeSweep::emit(const Row& row) {
  attributed_.push_back(row);
  if (attributed_.size() < batch_length) return;
  output_(attributed_);
  attributed_.clear();
}

std::vector<TrackTime> SelfTimeSweep::finish() {
  std::vector<TrackTime> times;
  for (TrackState& track : tracks_) {
    while (!track.open.empty()) close_latest(track, forever);
    close_executions(track, forever);
    times.push_back(track.time);
  }
  output_(attributed_);
  attributed_.clear();
  return times;
}

}  // namespace ada
