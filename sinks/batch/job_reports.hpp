#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "sinks/tables/json_views.hpp"
#include "stages/job/job.hpp"

// The reports of a merge. The job has a rank.
namespace ada {

// Returns the files' names.
std::vector<std::string> write_job_reports(const Job& job, const std::filesystem::path& folder);

// For --json and the page, with the `top` largest differences of the straggler.
Json job_json(const Job& job, std::size_t top);

std::string job_page(const Job& job);

// Its keys and entries, the largest self time first.
using JobOp = std::pair<const OpTable::Key, OpTable::Entry>;
std::vector<const JobOp*> by_self_time(const OpTable& ops);

}  // namespace ada
