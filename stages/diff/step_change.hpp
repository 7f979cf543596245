#pragma once

#include <array>
#include <string>
#include <string_view>
#include <vector>

#include "stages/compare/op_changes.hpp"
#include "stages/diff/run.hpp"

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
  enum class Basis : std::uint8_t { host, device, iteration, wall };
  static constexpr std::array<std::string_view, 4> basis_names{"host", "device", "iteration", "wall"};

  struct Spreads {
    StepSpread before;
    StepSpread after;

    [[nodiscard]] bool has_several() const { return before.steps > 1 || after.steps > 1; }
    // Whether the two overlap, and the medians differ by no more than the steps of one side do.
    [[nodiscard]] bool holds_change() const;
  };

  // Of the median step, as a mean over the ranks. The details are means over all steps, or those of the
  // median iteration.
  struct Component : Change {
    std::vector<Change> details;
  };

  // Of a mean step.
  struct RankChange {
    std::int64_t rank = 0;
    Nanos computing = 0;
    Nanos communication = 0;
    Nanos free = 0;
    Nanos exchange = 0;         // of `computing`
    std::vector<Change> types;  // of its computing: the one that grew most, and the one that fell most

    // What other ranks did not cause.
    [[nodiscard]] Nanos own() const { return computing - exchange + free; }
  };

  // The module in which an op changed most.
  struct OpChange : Change {
    std::string module;
    Nanos in_module = 0;
  };

  Basis basis = Basis::device;
  std::string kind;  // of the iterations, if known
  Spreads time;
  Spreads computing;
  std::vector<Component> components;  // computing, communication, free and other, which add up to `time`
  std::vector<RankChange> ranks;      // of a job: those on both sides, the largest growth of own work first

  // The kernels' time, the largest change first. Each is empty unless both sides tell it.
  std::vector<OpChange> by_op;
  std::vector<Change> by_module;
  std::vector<Change> by_family;

  // For people: "step", "decode", "iteration" or "run".
  [[nodiscard]] std::string unit() const;
};

// Both have ranks. Of several kinds of iteration, it takes the one in which `measure` grew most.
StepChange compare_steps(const Run& before, const Run& after, StepChange::Spreads StepChange::* measure);

}  // namespace ada
