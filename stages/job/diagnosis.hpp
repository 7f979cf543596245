#pragma once

#include <array>
#include <cstdint>
#include <functional>
#include <string>
#include <string_view>

#include "stages/job/kernel_difference.hpp"
#include "stages/reduce/op_table.hpp"

namespace ada {

struct Job;

// What is wrong with a straggler. Each fault needs another action.
enum class RankFault : std::uint8_t { slow_card, slow_host, slow_link, more_work, heavy_stage, unsure };
inline std::string_view name_of(RankFault fault) {
  constexpr std::array<std::string_view, 6> names{"slow_card", "slow_host",   "slow_link",
                                                  "more_work", "heavy_stage", "unsure"};
  return names[static_cast<std::size_t>(fault)];
}

struct Diagnosis {
  RankFault fault = RankFault::unsure;
  std::string evidence;  // in sentences
  std::string action;    // empty if the evidence is too weak to blame the rank
};

// What is needed to compare one rank with another. Any part may be empty.
struct RankDetails {
  OpTable ops;
  NamedTimes free_time;
  NamedTimes parts;
  Amounts kernels;
};

// Sets the job's differences and its diagnosis, if it has a straggler. `details_of` gets an index in
// Job::ranks.
void diagnose(Job& job, const std::function<RankDetails(std::size_t)>& details_of);

}  // namespace ada
