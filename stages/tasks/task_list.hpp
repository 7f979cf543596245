#pragma once

#include <cstdint>
#include <vector>

#include "core/io/spill_array.hpp"
#include "core/model/catalog.hpp"
#include "core/model/span.hpp"

namespace ada {

// A kernel or a collective, with what its table's row and its span in the timeline each tell.
struct DeviceTask {
  static constexpr Nanos not_issued = -1;

  Nanos start;
  Nanos end;
  Nanos issue;     // when the program asked for it; for a graph's task, for the replay
  TrackId issuer;  // in the timeline's catalog
  // These three are in the TaskIndex.
  KindId kind;
  std::uint32_t signature;
  PlaceId place : 31;
  bool is_replayed : 1;
};

// For a filter to judge. `catalog` is that of the TaskIndex.
inline Row row_of(const DeviceTask& task, const Catalog& catalog) {
  const SpanKind& kind = catalog.kinds()[task.kind];
  return {.start = task.start,
          .end = task.end,
          .event = kind.event,
          .op = kind.op,
          .owner = kind.owner,
          .place = task.place};
}

// All tasks of a profile, whatever the filters keep, in order of their starts.
class TaskList {
 public:
  // Where one place's tasks lie in the list. Knowing it saves passes over a list that has spilled.
  struct OfPlace {
    std::int64_t count = 0;
    std::int64_t first = 0;
    std::int64_t last = 0;
  };

  explicit TaskList(const Budget& budget) : tasks_(budget, Budget::Cache::lookups) {}

  void push_back(const DeviceTask& task) {
    if (task.place >= by_place_.size()) by_place_.resize(task.place + 1U);
    OfPlace& own = by_place_[task.place];
    own.last = static_cast<std::int64_t>(size());
    if (own.count++ == 0) own.first = own.last;
    tasks_.push_back(task);
  }

  [[nodiscard]] DeviceTask operator[](std::uint64_t index) const { return tasks_[index]; }
  [[nodiscard]] std::uint64_t size() const { return tasks_.size(); }
  [[nodiscard]] OfPlace of_place(PlaceId place) const {
    return place < by_place_.size() ? by_place_[place] : OfPlace();
  }

 private:
  SpillArray<DeviceTask> tasks_;
  std::vector<OfPlace> by_place_;
};

}  // namespace ada
