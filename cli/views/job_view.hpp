#pragma once

#include <cstddef>
#include <string>

#include "stages/job/job.hpp"

namespace ada::cli {

// What is missing or doubtful.
void warn_about_job(const Job& job);

struct JobTextOptions {
  std::size_t top = 10;         // rows of a table. Up to the default, the text is cut to fit one screen.
  bool shows_evidence = false;  // the table that the verdict rests on, and the counts
  bool shows_all_tables = false;
};

// The verdict, the time by stage or by rank, and what to change. The job has a rank.
std::string job_text(const Job& job, const JobTextOptions& options);

}  // namespace ada::cli
