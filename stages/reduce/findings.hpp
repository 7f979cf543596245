#pragma once

#include <vector>

#include "stages/reduce/ranking.hpp"

namespace ada {

// What an engineer should look at first, the largest share first.
std::vector<Finding> find_causes(const Profile& profile, const Ranking& ranking);

}  // namespace ada
