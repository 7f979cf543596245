#pragma once

#include <memory>
#include <vector>

#include "core/io/spill_array.hpp"
#include "stages/attribute/self_time.hpp"
#include "stages/ge/launches.hpp"
#include "stages/model/analysis.hpp"

namespace ada::ge {

// Attributes by executions, and finds the time that they spend in no child span.
std::shared_ptr<Analysis> make_analysis();

// GE's owner rule. If an execution launches just one op, that op owns its spans named [Model]. The
// outermost [Execute] gets its ExecutionType as its category.
class ExecutionRule {
 public:
  ExecutionRule(const Attributor::Setup& setup, RowOutput& output);

  void open(const Row& row) {
    if (roles_[row.event] != EventRole::none) open_with_role(row);
  }

  void close(const Row& row) {
    if (roles_[row.event] == EventRole::execute) {
      containing(row)->row = row;
    } else if (row.owner == model_) {
      hold_or_emit(row);
    } else {
      output_.add(row);
    }
  }

  void finish_track(TrackId track) { close_executions(track, forever); }

 private:
  // Rows of [Model] that wait for an execution to end. One execution can hold millions, so all lists share
  // an array that spills.
  struct HeldRow {
    Row row;
    std::uint64_t next;
  };
  struct HeldList {
    std::uint64_t first = 0;
    std::uint64_t last = 0;
    std::uint64_t size = 0;
  };

  struct Execution {
    Row row;
    Launches launches;
    HeldList held;
  };

  void open_with_role(const Row& row);
  Execution* containing(const Row& row);
  void hold_or_emit(const Row& row);
  void join(HeldList& list, const HeldList& later);
  void close_executions(TrackId track, Nanos ending_by);
  void emit(const Execution& done);

  RowOutput& output_;
  std::vector<EventRole> roles_;  // by event
  NameId model_;
  std::vector<std::vector<Execution>> open_;  // by track; each contains the next
  SpillArray<HeldRow> held_;
  HeldList unused_;
};

}  // namespace ada::ge
