#pragma once

#include <string>
#include <vector>

#include "core/model/table.hpp"
#include "stages/job/job.hpp"

// A job's tables. Any may have no rows.
namespace ada {

// In both, the ranks that caused the longest delay come first. The times of a row of the second add up.
Table late_ranks_table(const Lateness& job, const std::vector<RankDelay>& delays);
Table breakdown_table(const Lateness& job, const std::vector<RankDelay>& delays, bool by_stage);
Table stalls_table(const Lateness& job);
// The latest rank of each group, and of each step.
Table late_in_groups_table(const Lateness& job);
Table late_in_steps_table(const Lateness& job);
// Where and why the straggler is late: by group, step, op type, kernel, and source line.
std::vector<Table> straggler_tables(const Job& job);
Table waited_for_table(const Lateness& job);
Table stages_table(const Lateness& job);

// Its rows are the slow links. Its all_rows refers to the job.
Table links_table(const Lateness& job);

}  // namespace ada
