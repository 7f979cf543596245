#pragma once

#include <array>
#include <cstdint>
#include <span>
#include <string_view>

#include "stages/job/kernel_difference.hpp"
#include "stages/job/straggler.hpp"

namespace ada {

// What is wrong with a straggler. Each kind has another cure.
struct Diagnosis {
  enum class Kind : std::uint8_t { slow_card, slow_host, slow_link, more_work, heavy_stage, unsure };
  static constexpr std::array<std::string_view, 6> kind_names{"slow_card", "slow_host",   "slow_link",
                                                              "more_work", "heavy_stage", "unsure"};
  // Why it is `unsure`. With the last three, the rank does hold the job up.
  enum class Doubt : std::uint8_t {
    unexplained,
    first_collective,
    noise,
    no_kernels,
    no_shapes,
    unlike_shapes
  };

  Kind kind = Kind::unsure;
  Doubt doubt = Doubt::unexplained;
  KernelDifference kernels;  // from the straggler's reference to its example
  Nanos saving = 0;          // of a balanced job, at most; 0 if nothing is known to be wrong
};

inline std::string_view name_of(Diagnosis::Kind kind) {
  return Diagnosis::kind_names[static_cast<std::size_t>(kind)];
}

// `usual` are the kernels of the straggler's reference, and `own` those of its example. Either may be empty.
Diagnosis diagnose(const Lateness& job, const Straggler& straggler, Nanos noise,
                   std::span<const KernelTime> usual, std::span<const KernelTime> own);

}  // namespace ada
