#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "stages/job/job.hpp"

namespace ada {

// Something that holds a job up. A healthy job has only `text`.
struct JobCause {
  std::string_view kind = "none";  // or "stalls", "straggler", "link", "uncaptured"
  std::string text;
  std::string action;
  std::optional<RankFault> diagnosis;
  std::string culprit;              // "rank 5", "stage 1", "link 2 to 3"; empty if nobody is blamed
  std::vector<std::int64_t> ranks;  // of the culprit
  std::string reason;               // "a slow card"
  std::optional<Nanos> cost;
  std::optional<Nanos> saving;  // at most
  Nanos delay = 0;              // the causes are compared by this
};

// The largest cause, and what else the job has to say.
struct JobVerdict : JobCause {
  std::vector<std::string> remarks;  // smaller causes, and what the answer rests on
  std::vector<JobFinding> findings;  // the job's own and its ranks', the largest saving first
};

JobVerdict verdict_of(const Job& job);

// Stalls, a late rank, a slow link and a rank that was not captured, as far as the job has them. The largest
// comes first.
std::vector<JobCause> causes_of(const Job& job, const Lateness& lateness);

}  // namespace ada
