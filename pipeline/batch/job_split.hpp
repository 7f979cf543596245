#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "stages/job/job.hpp"

namespace ada {

// What tells which job a capture belongs to.
struct CaptureOutline {
  std::string path;                  // below the folder that all share
  std::optional<std::int64_t> rank;  // if the capture states it
  bool communicates = false;
  std::optional<Nanos> start;
  Nanos length = 0;
};

struct JobMembers {
  std::string name;
  JobType type = JobType::job;
  std::vector<std::size_t> captures;  // indexes, ascending
};

// The roles, rounds and runs among a batch's captures, in order of their start. If all are of one job, it has
// no name.
std::vector<JobMembers> split_into_jobs(std::span<const CaptureOutline> captures);

}  // namespace ada
