#pragma once

#include <string>
#include <vector>

#include "core/model/table.hpp"
#include "stages/job/job.hpp"

// A job's tables. Any may have no rows.
namespace ada {

// The ranks that caused the most lateness first.
Table late_ranks_table(const Lateness& job, const Bottleneck& bottleneck);
// The latest rank of each group, and of each step.
Table late_in_groups_table(const Lateness& job);
Table late_in_steps_table(const Lateness& job);
// Where and why the straggler is late: by group, step, op type, kernel, and source line.
std::vector<Table> straggler_tables(const Job& job);
Table waited_for_table(const Lateness& job);
Table stages_table(const Lateness& job);

// These have all_rows, which refers to the job. The rows of the last are the slow links.
Table ranks_table(const Job& job);
Table rank_steps_table(const Lateness& job);
Table links_table(const Lateness& job);

}  // namespace ada
