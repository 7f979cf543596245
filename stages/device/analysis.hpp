#pragma once

#include <memory>
#include <optional>

#include "stages/device/read_options.hpp"
#include "stages/tasks/task_sweep.hpp"
#include "stages/timeline/timeline_analysis.hpp"

namespace ada {

class ModelStage;

// The stage of a profile of devices in the graph. The reader fills in its members.
class DeviceAnalysis : public Analysis {
 public:
  DeviceAnalysis(DeviceReadOptions read_options, SortSpace& space);

  bool start(const Filter& filter) override;
  void add(std::span<const Row> rows) override;
  void work_beside_rows() override;
  void finish(Dump& dump, Profile& profile) override;

  DeviceReadOptions options;
  std::shared_ptr<DeviceWork> work;
  TaskIndex index;
  TaskStore store;
  TaskList tasks;
  std::shared_ptr<TimelineAnalysis> timeline;  // null without one
  MemoryLog memory;
  SpillArray<Span> unplaced_pauses;
  std::shared_ptr<ModelStage> model;

 private:
  void count_unplaced_pauses(Durations& pauses) const;
  void add_host_steps() const;
  void keep_collectives() const;
  void keep_exchanges() const;
  void keep_kernels(const TaskSummary& summary) const;
  void mark_unlike_calls(const TaskSummary& summary, Profile& profile) const;
  [[nodiscard]] bool keeps(const Collective& collective) const;

  const Filter* filter_ = nullptr;
  std::optional<TaskSweep> sweep_;
};

}  // namespace ada
