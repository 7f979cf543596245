#pragma once

#include "stages/timeline/launches/device_sweep.hpp"
#include "stages/timeline/records/importer.hpp"

namespace ada {

// For a profile without a table of tasks: makes that table's rows from the timeline's tasks.
void add_task_rows(const SpillArray<LaunchedTask>& tasks, const ImportTarget& target);

}  // namespace ada
