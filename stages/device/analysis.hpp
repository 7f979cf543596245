#pragma once

#include <map>
#include <memory>
#include <optional>
#include <set>
#include <string_view>

#include "stages/breakdown/builder.hpp"
#include "stages/device/read_options.hpp"
#include "stages/structure/finder/model_finder.hpp"
#include "stages/tasks/task_sweep.hpp"
#include "stages/timeline/timeline_analysis.hpp"

namespace ada {

// The stage of a profile of devices in the graph. The reader fills in its members.
class DeviceAnalysis : public Analysis {
 public:
  DeviceAnalysis(DeviceReadOptions read_options, SortSpace& space);

  // Whether the timeline's spans of this name may tell where an iteration begins.
  [[nodiscard]] bool is_mark(std::string_view name) const;
  // The types of kernels that wait for other ranks.
  [[nodiscard]] std::set<NameId> exchange_types() const;
  // Once the tasks are listed. Gives the times of as many iterations as --step needs, by their numbers.
  std::map<StepNumber, Window> find_iterations();

  void prepare(Recording& recording, const Filter& filter) override;
  bool start(const Filter& filter) override;
  void add(std::span<const Row> rows) override;
  void work_beside_rows() override;
  void finish(Recording& recording, Profile& profile) override;

  DeviceReadOptions options;
  std::shared_ptr<DeviceWork> work;
  TaskIndex index;
  TaskStore store;
  TaskList tasks;
  std::shared_ptr<TimelineAnalysis> timeline;  // null without one
  MemoryLog memory;
  SpillArray<Span> unplaced_pauses;

 private:
  // The search can run beside the rows, unless --step or a timeline's gaps need its result.
  [[nodiscard]] bool finds_iterations_late() const { return !timeline && !options.filter.steps; }
  void book_time();
  void write_notes(Recording& recording, const TaskSummary& summary);
  void count_unplaced_pauses(Durations& pauses) const;
  void add_host_steps() const;
  void keep_collectives() const;
  void keep_exchanges() const;
  void keep_kernels(const TaskSummary& summary) const;
  void mark_unlike_calls(const TaskSummary& summary, Profile& profile) const;
  [[nodiscard]] bool keeps(const Collective& collective) const;

  const Budget& budget_;
  std::optional<NamePattern> iteration_at_;
  std::optional<structure::ModelFinder> model_;  // if there are tasks, and a report needs it
  std::optional<BreakdownBuilder> builder_;
  const Filter* filter_ = nullptr;
  std::optional<TaskSweep> sweep_;
  BackgroundJob compiling_{"compile patterns"};
};

// Turns --step into times, and says whether the capture can hold first calls. Iterations stand in for steps
// where it has none. Throws a ContentError if it has steps, but none of those.
void choose_steps(const std::map<StepNumber, Window>& iterations, DeviceAnalysis& analysis,
                  Recording& recording);

// Throws the same for a rank that has only the profiler's totals, once those are read.
void check_chosen_totals(const DeviceAnalysis& analysis);

}  // namespace ada
