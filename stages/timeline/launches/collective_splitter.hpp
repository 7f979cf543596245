#pragma once

#include <map>
#include <vector>

#include "core/time/durations.hpp"
#include "stages/tasks/task_store.hpp"
#include "stages/timeline/records/span_facts.hpp"

namespace ada {

// Splits each collective into transfer and wait, by the parts of its group that start within it. Collectives
// and parts come in order of their starts, and a group is known by the thread of its collectives.
class CollectiveSplitter {
 public:
  struct Part {
    Nanos start;
    Nanos end;
    PlaceId group;
    PlaceId plane;
    PartAction action;
    std::int32_t peer;
  };

  explicit CollectiveSplitter(CollectiveSorter& output) : output_(output) {}

  void add(const Collective& collective, PlaceId group);
  void add(const Part& part);
  void finish();

 private:
  struct Open {
    Collective collective;
    IntervalUnion<> transfer;
    std::map<PlaceId, Window> posted;  // by plane: the sends whose data is still on its way
    std::vector<Window> held;          // transfers that began while one of those was
    Nanos longest_wait = -1;
    bool has_timed_part = false;
    bool has_unknown_part = false;

    void add(const Part& part);
    void add_transfer(Window time);
    void take_held();
  };

  void take_parts_before(Nanos time);
  void close(std::vector<Open>& group, Nanos ending_by);

  CollectiveSorter& output_;
  std::vector<Part> parts_now_;                // their collective may start at the same time, and come later
  std::map<PlaceId, std::vector<Open>> open_;  // by group; mostly one each
};

}  // namespace ada
