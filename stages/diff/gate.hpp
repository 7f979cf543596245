#pragma once

#include <array>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "stages/diff/step_change.hpp"

namespace ada {

enum class Measure : std::uint8_t { step, computing, busy };
inline constexpr std::array<std::string_view, 3> measure_names{"step", "computing", "busy"};

struct GateOptions {
  std::optional<Measure> measure;  // by default step time, where both sides have it
  std::optional<double> limit;     // the growth that is allowed, as a share
  bool allows_incomplete = false;
  bool selects_spans = false;  // a filter chose spans by what they are, which step time does not follow
};

// Whether AFTER is slower than BEFORE, and why.
struct Diff {
  enum class Outcome : std::uint8_t { passed, failed, undecided };
  static constexpr std::array<std::string_view, 3> outcome_names{"passed", "failed", "undecided"};

  // Why a gate cannot judge.
  struct Obstacle {
    std::string reason;
    std::string advice;
  };

  Comparison ops;
  std::optional<StepChange> steps;  // if both sides are captures

  std::string device_before;  // "GPU"; empty unless both are captures
  std::string device_after;
  bool shapes_differ = false;

  Measure measure = Measure::busy;
  Nanos before = 0;
  Nanos after = 0;
  std::optional<double> limit;
  std::optional<Obstacle> obstacle;
  std::vector<std::string> warnings;

  // As a share of the time before, if there was any.
  [[nodiscard]] std::optional<double> growth() const;
  // Nothing without a limit.
  [[nodiscard]] std::optional<Outcome> outcome() const;
  // Null for busy time, which is a total.
  [[nodiscard]] const StepChange::Spreads* spreads() const;
  // For people: "step time on the host".
  [[nodiscard]] std::string measure_title() const;
  // One sentence.
  [[nodiscard]] std::string verdict() const;
  [[nodiscard]] std::vector<std::string> remarks() const;
  // By op, module and family, for captures. Any may have no rows.
  [[nodiscard]] std::vector<Table> tables() const;
  [[nodiscard]] Table ranks_table() const;
  // Whether most of the computing is in types that only one side has, so that only families compare.
  [[nodiscard]] bool runs_other_kernels() const;
  [[nodiscard]] bool crosses_vendors() const { return device_before != device_after; }
};

Diff diff_runs(const Run& before, const Run& after, const GateOptions& options);

}  // namespace ada
