#pragma once

#include <functional>
#include <span>
#include <vector>

#include "core/model/catalog.hpp"
#include "stages/attribute/filter.hpp"
#include "stages/ge/launches.hpp"
#include "stages/ge/row_backlog.hpp"
#include "stages/reduce/profile.hpp"

namespace ada {

// Works out what depends on later spans: self time, depth, owner and the type of executions. Rows go in in
// report order, and come out in batches as they become final. Only outermost [Execute] rows get a type.
class SelfTimeSweep {
 public:
  using Output = std::function<void(std::span<const Row>)>;

  // Wall and idle time are measured within `window`.
  SelfTimeSweep(const Catalog& catalog, Window window, std::filesystem::path temp_dir, Output output);

  void add(std::span<const Row> rows);
  std::vector<TrackTime> finish();

 private:
  struct Execution {
    Row row;
    Launches launches;
    RowBacklog unowned;  // the placeholder's rows
  };

  // In both stacks, each span contains the next.
  struct TrackState {
    std::vector<Row> open;
    std::vector<Execution> executions;
    Nanos booked_until = -1;  // every instant before it has gone to a span or to idle time
    bool nests = true;
    TrackTime time;
  };

  void add_nested(TrackState& track, const Row& row);
  void add_overlapping(TrackState& track, const Row& row);
  void close_latest(TrackState& track, Nanos now);
  void close_executions(TrackState& track, Nanos ending_by);
  void book_idle(TrackState& track, const Row& next) const;
  void hold_or_emit(TrackState& track, const Row& row);
  void emit(const Row& row);

  const Catalog& catalog_;
  Window window_;
  std::filesystem::path temp_dir_;
  Output output_;
  std::vector<TrackState> tracks_;
  std::vector<Row> attributed_;
};

}  // namespace ada
