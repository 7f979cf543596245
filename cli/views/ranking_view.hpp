#pragma once

#include <string>
#include <vector>

#include "stages/reduce/ranking.hpp"

namespace ada::cli {

// Wall, busy, waiting and idle time.
std::string times_text(const Ranking& ranking, bool is_about_device);

// The top owners with bars by phase, and the legend.
std::string owners_text(const Ranking& ranking);

// As a list. Empty if there are none.
std::string findings_text(const std::vector<Finding>& findings);

}  // namespace ada::cli
