#pragma once

#include <string>
#include <vector>

#include "stages/reduce/ranking.hpp"

namespace ada::cli {

// The headline, and a line for each part of the time.
std::string verdict_text(const Verdict& verdict);
// The same, and what the filters select.
std::string verdict_text(const Ranking& ranking);

// The top owners with bars by phase, and the legend.
std::string owners_text(const Ranking& ranking);

// As a list. Empty if there are none.
std::string findings_text(const std::vector<Finding>& findings);

}  // namespace ada::cli
