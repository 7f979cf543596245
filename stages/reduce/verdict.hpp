#pragma once

#include "stages/reduce/ranking.hpp"

namespace ada {

// From the ranking alone, for formats that have no verdict of their own.
Verdict verdict_of(const Profile& profile, const Ranking& ranking);

std::vector<Finding> findings_beyond_verdict(const Ranking& ranking);

// "the filter selects 1.2 ms of 40 ms (3%), and shares below are of that". Empty without such a filter.
std::string selection_text(const Ranking& ranking);

}  // namespace ada
