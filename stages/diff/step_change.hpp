#pragma once

#include <string_view>
#include <vector>

#include "stages/diff/run.hpp"
#include "stages/job/comparison.hpp"

namespace ada {

// One measure over a run's steps. In a job, a step counts as on the rank where the measure is largest.
struct StepSpread {
  std::int64_t steps = 0;
  Nanos median = 0;
  Nanos low = 0;  // these two leave out the fastest and the slowest fifth
  Nanos high = 0;
};

// How the steps of two runs differ.
struct StepChange {
  enum class Basis : std::uint8_t { host, device, wall };

  struct Spreads {
    StepSpread before;
    StepSpread after;

    [[nodiscard]] bool has_several() const { return before.steps > 1 || after.steps > 1; }
    // Whether the medians differ by no more than the steps of one side do.
    [[nodiscard]] bool holds_change() const;
  };

  // Of the median step, as a mean over the ranks. The details are means over all steps.
  struct Part : NamedChange {
    std::vector<NamedChange> details;
  };

  // Of a mean step.
  struct RankChange {
    std::int64_t rank = 0;
    Nanos computing = 0;
    Nanos communication = 0;
    Nanos free = 0;
  };

  Basis basis = Basis::device;
  Spreads time;
  Spreads computing;
  std::vector<Part> parts;        // computing, communication, free and other, which add up to `time`
  std::vector<RankChange> ranks;  // of a job: those on both sides, the largest growth of own work first
};

// Both have ranks.
StepChange compare_steps(const Run& before, const Run& after);

}  // namespace ada
