#pragma once

#include <array>
#include <cstdint>
#include <string>
#include <string_view>

#include "stages/job/kernel_difference.hpp"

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

// `usual` are the kernels of the straggler's reference, and `own` those of its example. Either may be empty.
// Sets the job's `kernel_difference` and `diagnosis`. The job has a late rank.
void diagnose(Job& job, const Amounts& usual, const Amounts& own);

}  // namespace ada
