#pragma once

#include <vector>

#include "stages/advice/evidence.hpp"

namespace ada {

// Lets each rule claim its time in `ledger`, which is the evidence's. The finding that could save most comes
// first, and those that claim nothing last.
std::vector<Finding> findings_of(const DeviceEvidence& evidence, Ledger& ledger);

// The keys of the findings that would only repeat the breakdown.
std::vector<std::string_view> covered_by_breakdown(const DeviceEvidence& evidence,
                                                   const std::vector<Finding>& findings);

}  // namespace ada
