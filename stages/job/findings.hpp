#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <vector>

#include "core/model/notes.hpp"

namespace ada {

// A change that some ranks need. Its text and figures are those of the rank that would save most.
struct JobFinding : Finding {
  std::vector<std::int64_t> ranks;  // ascending
  std::int64_t example = 0;

  [[nodiscard]] Nanos saving() const { return claim ? claim->saving : 0; }
  [[nodiscard]] bool is_of_stalls() const { return key == "stall" || key == "long_gap"; }
};

// A bounded number of a rank's findings: those that name a change, and that the job cannot answer better.
std::vector<Finding> findings_for_job(std::span<const Finding> findings);

// Ranks come in ascending order.
void add_rank_finding(std::int64_t rank, const Finding& finding, std::vector<JobFinding>& findings);

}  // namespace ada
