#pragma once

#include <string>
#include <vector>

#include "core/model/table.hpp"
#include "stages/job/job.hpp"

// The tables of a job whose ranks are devices. Any may have no rows.
namespace ada {

// The ranks that caused the most lateness first.
Table late_ranks_table(const Lateness& job, const Holdup& holdup);
// The latest rank of each group, and of each step.
Table late_in_groups_table(const Lateness& job);
Table late_in_steps_table(const Lateness& job);
// Where and why the straggler is late: by group, step, op type, and source line.
std::vector<Table> straggler_tables(const Job& job);
Table waited_for_table(const Lateness& job);

// These two have all_rows, which refers to the job. The rows of the second are the slow links.
Table rank_steps_table(const Lateness& job);
Table links_table(const Lateness& job);

// `before` and `after` are the titles of those columns.
Table changes_table(std::string key, std::string title, const std::vector<NamedChange>& changes,
                    const std::string& before, const std::string& after);

}  // namespace ada
