#pragma once

#include <algorithm>
#include <functional>
#include <span>
#include <vector>

#include "core/io/budget.hpp"
#include "core/model/catalog.hpp"
#include "core/model/limits.hpp"
#include "stages/attribute/filter.hpp"

namespace ada {

struct TrackTime {
  Nanos start = 0;
  Nanos end = 0;
  Nanos idle = 0;  // covered by no span
};

// Works out what depends on later spans: self time, depth, owner and category. Rows go in in report order,
// and come out in batches as they become final.
class Attributor {
 public:
  struct Setup {
    const Catalog& catalog;
    Window window;  // within which wall and idle time are measured
    const Budget& budget;
    std::function<void(std::span<const Row>)> output;
  };

  virtual ~Attributor() = default;
  virtual void add(std::span<const Row> rows) = 0;
  virtual std::vector<TrackTime> finish() = 0;
};

// Gathers final rows into batches.
class RowOutput {
 public:
  explicit RowOutput(const Attributor::Setup& setup) : output_(setup.output) {}

  void add(const Row& row) {
    rows_.push_back(row);
    if (rows_.size() == batch_length) flush();
  }

  void flush() {
    output_(rows_);
    rows_.clear();
  }

 private:
  static constexpr std::size_t batch_length = 512;

  std::function<void(std::span<const Row>)> output_;
  std::vector<Row> rows_;
};

// The shape of an owner rule, which sees the spans of nesting tracks open and close. It passes on each closed
// row, at once or when it knows the row's owner. It is a template argument, since it runs for every span.
struct NoOwnerRule {
  NoOwnerRule(const Attributor::Setup& /*setup*/, RowOutput& rows) : output(rows) {}

  void open(const Row& /*row*/) {}
  void close(const Row& row) { output.add(row); }
  void finish_track(TrackId /*track*/) {}

  RowOutput& output;
};

// Gives each instant of a track to the latest span that covers it.
template <class OwnerRule>
class SelfTimeSweep final : public Attributor {
 public:
  explicit SelfTimeSweep(const Setup& setup)
      : window_(setup.window), output_(setup), rule_(setup, output_), tracks_(setup.catalog.tracks.size()) {
    for (std::size_t i = 0; i < tracks_.size(); ++i) tracks_[i].nests = setup.catalog.tracks[i].nests;
  }

  void add(std::span<const Row> rows) override {
    for (const Row& row : rows) {
      TrackState& track = tracks_[row.track];
      if (track.nests) {
        add_nested(track, row);
      } else {
        add_overlapping(track, row);
      }
    }
  }

  std::vector<TrackTime> finish() override {
    std::vector<TrackTime> times;
    for (TrackState& track : tracks_) {
      while (!track.open.empty()) close_latest(track, forever);
      rule_.finish_track(static_cast<TrackId>(times.size()));
      times.push_back(track.time);
    }
    output_.flush();
    return times;
  }

 private:
  struct TrackState {
    std::vector<Row> open;    // each contains the next
    Nanos booked_until = -1;  // every instant before it has gone to a span or to idle time
    bool nests = true;
    TrackTime time;
  };

  void add_nested(TrackState& track, const Row& row) {
    // A span that this one outlives gets no more time, whether it has ended or not.
    while (!track.open.empty() && track.open.back().end < row.end) close_latest(track, row.start);
    if (track.open.empty()) {
      book_idle(track, row);
    } else {
      book_self(track.open.back(), track.booked_until, row.start);
    }
    track.booked_until = row.start;
    const auto depth = static_cast<std::uint32_t>(track.open.size());
    track.open.emplace_back(row).depth = depth;
    limits::nesting_depth.check(depth + 1);
    rule_.open(row);
  }

  void add_overlapping(TrackState& track, Row row) {
    book_idle(track, row);
    track.booked_until = std::max(track.booked_until, row.end);
    book_self(row, row.start, row.end);
    output_.add(row);
  }

  void close_latest(TrackState& track, Nanos now) {
    Row& row = track.open.back();
    const Nanos until = std::min(row.end, now);
    book_self(row, track.booked_until, until);
    track.booked_until = until;
    rule_.close(row);
    track.open.pop_back();
  }

  void book_self(Row& row, Nanos from, Nanos to) const {
    row.self += to - from;
    row.self_in_window += window_.clamp(to) - window_.clamp(from);
  }

  void book_idle(TrackState& track, const Row& next) const {
    if (track.booked_until < 0) {
      track.time.start = window_.clamp(next.start);
    } else if (next.start > track.booked_until) {
      track.time.idle += window_.clamp(next.start) - window_.clamp(track.booked_until);
    }
    track.time.end = std::max(track.time.end, window_.clamp(next.end));
  }

  Window window_;
  RowOutput output_;
  OwnerRule rule_;
  std::vector<TrackState> tracks_;
};

}  // namespace ada
