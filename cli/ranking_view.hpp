#pragma once

#include <string>
#include <vector>

#include "stages/ranking.hpp"

namespace ada::cli {

// The times, the top owners with bars by phase, and the legend.
std::string ranking_text(const Ranking& ranking, bool is_about_device);

// As a list. Empty if there are none.
std::string findings_text(const std::vector<Finding>& findings);

}  // namespace ada::cli
