#pragma once

#include <functional>
#include <optional>
#include <queue>
#include <string>
#include <utility>
#include <vector>

#include "sinks/trace/flows.hpp"
#include "sinks/trace/lanes.hpp"
#include "sinks/trace/perfetto_trace.hpp"
#include "stages/attribute/row_reader.hpp"

namespace ada::perfetto {

// Writes one recording's spans, instants and flows as events in order of time, and then its counters.
class RecordingWriter : public Sink {
 public:
  struct Setup {
    const Recording& recording;
    const Filter& filter;
    Budget budget;
    std::string label;  // leads the titles of groups
    // A timeline has processes and threads, and its slices are named by their op alone.
    bool is_timeline = false;
  };

  RecordingWriter(Trace& trace, Setup setup);

  void take(RowBatch batch, Piece& piece) override;
  void finish(const Profile& profile, const Ranking& ranking) override;

 private:
  struct TrackLanes {
    Lanes lanes;
    std::vector<Uuid> uuids;  // of the lanes that have been used
  };
  using SliceEnd = std::pair<Nanos, Uuid>;

  void add_span(const Row& row);
  void add_instants_until(Nanos time);
  void add_instant(const Row& instant);
  void add_flow_instant(const FlowEnd& end);
  void end_slices_until(Nanos time);
  void add_counters();

  const Row* next_instant();
  Group group_of(const std::string& process);
  Uuid uuid_of(TrackId track, std::size_t lane);
  std::string_view label_of(const Row& row);

  Trace& trace_;
  Setup setup_;
  const Catalog& catalog_;
  Sequence sequence_;
  Flows flows_;
  std::vector<FlowId> span_flows_;
  std::vector<TrackLanes> tracks_;
  std::priority_queue<SliceEnd, std::vector<SliceEnd>, std::greater<>> open_slices_;

  TextArena label_texts_;
  std::vector<std::string_view> labels_;  // by kind; empty until its first span

  RowReader instant_reader_;
  std::vector<Row> instants_;
  std::size_t instants_taken_ = 0;  // of `instants_`
  std::uint64_t instants_read_ = 0;
};

}  // namespace ada::perfetto
