#pragma once

#include <array>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "stages/compare/op_changes.hpp"
#include "stages/diff/iteration_change.hpp"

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

  Comparison ops;                             // totals of the whole runs
  bool are_totals_comparable = true;          // the runs are equally long
  std::optional<IterationChange> iterations;  // of captures, unless busy time is judged

  // These are of captures.
  std::string device_before;  // "GPU"
  std::string device_after;
  std::optional<bool> same_work;  // if false, the obstacle says why
  std::string work_warning;       // the work may differ; it opens the verdict
  bool shapes_differ = false;
  Table setup;     // what differs in the card, the versions and the environment
  Table by_shape;  // the time of one call
  std::vector<std::string> caveats;

  Measure measure = Measure::busy;
  BeforeAfter judged;  // the median, or the busy time
  std::optional<double> limit;
  std::optional<Obstacle> obstacle;
  bool has_faulty_side = false;  // the obstacle makes the details misleading too
  std::vector<std::string> warnings;

  // Nothing without a limit.
  [[nodiscard]] std::optional<Outcome> outcome() const;
  [[nodiscard]] bool crosses_vendors() const { return device_before != device_after; }

  // The rest is for people, and lives in diff_wording.cpp.
  // "median step time"
  [[nodiscard]] std::string measure_title() const;
  // Empty without a limit.
  [[nodiscard]] std::string outcome_text() const;
  [[nodiscard]] std::string verdict() const;
  // Empty with one iteration a side.
  [[nodiscard]] std::string spread_text() const;
  [[nodiscard]] std::vector<std::string> remarks() const;
  // Those that have rows. In the table "breakdown", the name of a part's detail is indented.
  [[nodiscard]] std::vector<Table> tables() const;
  [[nodiscard]] Table ranks_table() const;
};

Diff diff_runs(const Run& before, const Run& after, const GateOptions& options);

// In diff_wording.cpp: "decode", "step" or "run", and a sentence on one side's stalls, if it has any.
std::string noun_of(IterationKind kind, bool has_steps);
std::string stalls_text(const Run& run, std::string_view side);

}  // namespace ada
