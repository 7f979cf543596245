#pragma once

#include <boost/unordered/unordered_flat_map.hpp>

#include "core/text/hash.hpp"
#include "core/time/durations.hpp"
#include "stages/attribute/filter.hpp"
#include "stages/model/device_work.hpp"
#include "stages/tasks/task_index.hpp"

namespace ada {

// A line of op_statistic.csv.
struct TypeTime {
  std::string device;
  std::string model;
  std::string type;
  std::string core;
  Durations durations;
  double share = 0;  // of its device's and model's lines
};

// What the kernels that the filter keeps reduce to.
struct TaskSummary {
  std::vector<TypeTime> types;                // by device and model, then the longest first
  std::vector<StepTime> steps;                // by device, then by start
  std::vector<Amount> groups;                 // beside TaskIndex::groups
  std::vector<Nanos> groups_outside_steps;    // likewise, if the profile has steps
  std::vector<std::uint32_t> longest_groups;  // those that ran and are no drivers, the longest first
  Durations pauses;
  // From the first kernel to the last: the time in which none runs, and how much of that is in GC pauses.
  Nanos free = 0;
  Nanos free_in_pauses = 0;
};

// Reduces a profile's tasks, which come in report order.
class TaskSweep {
 public:
  // With a timeline, a window cuts a step as it cuts the gaps, so that the two agree on the free time at its
  // edges.
  TaskSweep(const TaskIndex& index, const Filter& filter, bool has_timeline = false);

  void add(const Row& row);
  TaskSummary finish() &&;

 private:
  struct OpenStep {
    NameId device;
    StepNumber number;
    Nanos start = forever;
    Nanos end = 0;
    bool has_kept_task = false;
    IntervalUnion<> computing;
    IntervalUnion<> communication;
    IntervalUnion<> either;
    Nanos bubble = 0;

    void add(TaskRole role, Nanos from, Nanos to);
  };

  void add_to_gaps(Nanos start, Nanos end);
  void add_pause(Nanos start, Nanos end);
  void list_groups();
  void list_types();
  void list_steps();

  const TaskIndex& index_;
  // A step lasts until the next begins, so the sweep sees all steps, and --step chooses among the results.
  Filter in_any_step_;
  std::optional<StepRange> chosen_steps_;
  Window step_window_;
  bool keeps_all_;
  bool counts_edges_;

  TaskSummary summary_;
  std::vector<OpenStep> steps_;
  std::vector<std::size_t> step_of_place_;
  // By (device, model) and (type, core).
  boost::unordered_flat_map<std::array<std::uint64_t, 2>, Durations, NumbersHash> types_;

  Nanos busy_until_ = -1;
  IntervalUnion<> pauses_;
  Nanos paused_while_busy_ = 0;  // all pauses before `busy_until_`
};

}  // namespace ada
