#pragma once

#include "stages/tasks/task_list.hpp"
#include "stages/timeline/launches/device_sweep.hpp"
#include "stages/timeline/records/importer.hpp"

namespace ada {

// For a profile without a table of tasks: makes that table's rows from the timeline's tasks.
void add_task_rows(const SpillArray<LaunchedTask>& tasks, const ImportTarget& target);

// Of the kernels that compute.
struct JoinCounts {
  std::int64_t only_in_table = 0;
  std::int64_t only_in_timeline = 0;
};

// Makes one task of each sorted row and the timeline's task of the same time, and settles its step. The rows
// then go to the target's recording, and the steps' times to its index. `launched` is empty without a
// timeline, and `tasks` may be null.
JoinCounts join_tasks(const SpillArray<LaunchedTask>& launched, const ImportTarget& target, TaskList* tasks);

}  // namespace ada
