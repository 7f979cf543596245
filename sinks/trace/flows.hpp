#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "sinks/trace/perfetto_packets.hpp"
#include "stages/model/recording.hpp"

namespace ada::perfetto {

struct FlowEnd {
  Nanos time;
  FlowId id;
  TrackId track;
  bool is_source;
  bool is_in_window;  // and so is the other end
};

// A recording's links as flows, handed out in order of time. A link's source may have many targets or none,
// and its id may be another rank's too. A flow has one source, one target and an id of its own.
class Flows {
 public:
  // Ids count on from `last_id`. Leaves out flows that end after the window.
  Flows(const Recording& recording, Window window, const Budget& budget, FlowId& last_id);

  // The time of the earliest end that is left.
  [[nodiscard]] std::optional<Nanos> next_time() const;
  FlowEnd take_next();

  // Appends the flows with an end at this time and track. All earlier ends must have been taken.
  void take_at(Nanos time, TrackId track, std::vector<FlowId>& ids);

 private:
  using Ends = ExternalSorter<FlowEnd, ByKey<&FlowEnd::time>>;

  Ends pair_up(const Recording& recording, Window window, FlowId& last_id);

  SortSpace space_;
  Ends ends_;
  Ends::Cursor cursor_;
  std::vector<FlowEnd> waiting_;  // for a span on their track; all have the same time
};

}  // namespace ada::perfetto
