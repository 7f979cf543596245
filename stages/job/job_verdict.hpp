#pragma once

#include <string>
#include <vector>

#include "stages/job/job.hpp"

namespace ada {

// What a job has to say, in sentences.
struct JobVerdict {
  std::string headline;              // the one to act on
  std::vector<std::string> remarks;  // smaller causes, and what the answer rests on
};

JobVerdict verdict_of(const Job& job);

// The ranks that world_size promises, and of which there is no capture.
std::vector<std::int64_t> uncaptured_ranks(const Lateness& job);

}  // namespace ada
