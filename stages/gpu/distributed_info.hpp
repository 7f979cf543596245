#pragma once

#include <optional>
#include <string_view>

#include "stages/model/job_facts.hpp"

namespace ada::gpu {

// Takes the world's size and its groups from the value of "distributedInfo", and gives the rank.
std::optional<int> read_distributed_info(std::string_view value, JobFacts& job);

}  // namespace ada::gpu
