#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "stages/job/job.hpp"

namespace ada {

// What a job has to say, in sentences.
struct JobVerdict {
  std::string headline;              // the one to act on
  std::vector<std::string> remarks;  // smaller causes, and what the answer rests on

  // What the headline says, piece by piece. A healthy job has none of these.
  std::optional<Diagnosis::Kind> diagnosis;
  std::string culprit;              // "rank 5", "stage 1", "link 2 to 3"
  std::vector<std::int64_t> ranks;  // of the culprit
  std::string reason;               // "a slow card"
  std::optional<Nanos> cost;
  std::optional<Nanos> saving;  // of a balanced job, at most
};

JobVerdict verdict_of(const Job& job);

// The ranks that world_size promises, and of which there is no capture.
std::vector<std::int64_t> uncaptured_ranks(const Lateness& job);

}  // namespace ada
