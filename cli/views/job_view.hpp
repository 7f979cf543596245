#pragma once

#include <string>

#include "stages/job/job.hpp"

namespace ada::cli {

// What is missing or doubtful.
void warn_about_job(const Job& job);

// For `merge`: the verdict, then the `top` rows of what it rests on. The job has a rank.
std::string job_text(const Job& job, std::size_t top);

// For the end of a batch: a short form, with the verdict last. `how_to_merge` is the command for more.
std::string job_closing_text(const Job& job, std::size_t top, const std::string& how_to_merge);

}  // namespace ada::cli
