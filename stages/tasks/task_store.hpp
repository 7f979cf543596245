#pragma once

#include <string_view>

#include "stages/model/device_work.hpp"
#include "stages/sort/span_store.hpp"
#include "stages/tasks/task_index.hpp"

namespace ada {

using CollectiveSorter = ExternalSorter<Collective, ByKey<&Collective::start>>;

// Gathers and sorts a profile's tasks, from its kernel table or else from its timeline.
class TaskStore {
 public:
  TaskStore(SortSpace& space, const TaskIndex& index, DeviceWork& work)
      : spans(space), collectives(space), index_(index), work_(work), collective_kernels_(space) {}

  // `name` counts only for communication.
  void add(const Span& span, const CollectiveName& name) {
    if (communicates(index_.places[span.place].role)) {
      add_communication(span, name);
    } else {
      spans.add(span);
    }
  }

  void finish();

  SpanStore spans;
  CollectiveSorter collectives;

 private:
  void add_communication(const Span& span, const CollectiveName& name);

  const TaskIndex& index_;
  DeviceWork& work_;
  SpanStore collective_kernels_;
};

}  // namespace ada
