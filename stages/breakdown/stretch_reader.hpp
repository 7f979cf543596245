#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "stages/breakdown/stretch.hpp"
#include "stages/model/device_work.hpp"
#include "stages/structure/families.hpp"
#include "stages/tasks/task_index.hpp"
#include "stages/tasks/task_list.hpp"

namespace ada::booking {

// What the booking knows of a profile's tasks.
struct TaskSource {
  TaskSource(const TaskIndex& its_index, const TaskList& its_tasks, const DeviceWork& its_work);

  const TaskIndex& index;
  const TaskList& tasks;
  const DeviceWork& work;
  std::vector<structure::Family> families;  // by signature
  std::vector<bool> is_point_to_point;      // likewise
};

// The time of one device that is to be booked.
struct Extent {
  int device = 0;
  Window limit;    // the window is the time from the first task to the last, cut to this
  Window visible;  // tasks outside this do not even widen the window
  std::uint64_t first_task = 0;
};

// Cuts one device's tasks into stretches of bounded size. The cuts depend on the tasks alone, so the results
// are the same for any number of threads.
class StretchReader {
 public:
  static constexpr std::size_t usual_tasks = 4096;

  StretchReader(const TaskSource& source, const Extent& extent, const SpillArray<Iteration>& iterations);

  // Returns false after the last stretch.
  bool read(Stretch& stretch);

  [[nodiscard]] Nanos longest_task() const { return longest_task_; }

 private:
  void advance();
  void split_collective(Task& task, TaskRole role);
  bool is_good_cut(const Task& task, std::size_t size);
  void add_iterations(Stretch& stretch);

  const TaskSource& source_;
  Extent extent_;
  const SpillArray<Iteration>& iterations_;
  std::vector<bool> is_own_;   // by place: of the device, and no driver
  std::vector<bool> has_run_;  // by signature
  std::uint64_t task_;         // the next of the list
  std::uint64_t collective_ = 0;
  std::uint64_t iteration_ = 0;  // the latest that began by `from_`
  std::uint64_t upcoming_ = 0;   // the first that does not begin before the task in hand
  Window seen_{forever, 0};
  Nanos longest_task_ = 0;
  std::optional<Task> ahead_;
  std::vector<Task> running_;  // at `from_`
  Nanos from_ = 0;
  bool has_ended_ = false;
};

}  // namespace ada::booking
