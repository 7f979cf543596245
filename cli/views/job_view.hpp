#pragma once

#include <string>

#include "stages/job/job.hpp"

namespace ada::cli {

// What is missing or doubtful.
void warn_about_job(const Job& job);

// For `merge`: the verdict, then the `top` rows of what it rests on. The job has a rank.
std::string job_text(const Job& job, std::size_t top);

// For the end of a batch: the verdict, and for captures a line for each rank.
std::string job_closing_text(const Job& job, std::size_t top);

}  // namespace ada::cli
