#pragma once

#include <array>
#include <optional>
#include <string>
#include <vector>

#include "stages/diff/run.hpp"

namespace ada {

// How the steps of two runs differ, or else their iterations of one kind, or else the whole runs.
struct IterationChange {
  // Its details are empty where the sides cannot be compared by them.
  struct Part : Change {
    std::vector<Change> categories;
    std::vector<Change> names;  // op types, collectives or source lines
  };

  struct RankChange {
    std::int64_t rank = 0;
    TimeParts time;             // the differences
    std::vector<Change> types;  // the kernel type that grew most, and the one that fell most

    // What other ranks did not cause.
    [[nodiscard]] Nanos own() const { return time.computing - time.exchange + time.free; }
  };

  IterationKind kind = whole_run;
  bool has_steps = false;

  BeforeAfter usual;  // the median time

  // Of the figure that is judged.
  BeforeAfter median;
  std::optional<BeforeAfter> mean;  // with stalls, and as Spread::trimmed_mean
  bool is_mean_on_host = false;
  std::array<Spread, 2> spreads;

  std::optional<BeforeAfter> tokens;  // of a mean iteration
  // If not 0, the sides have other mixes of token counts, and are compared at this many that both have.
  std::int64_t shared_token_counts = 0;

  // The rest is of a mean iteration of a mean rank, without stalls. The largest change comes first.
  std::array<Part, time_part_names.size()> parts;
  std::vector<RankChange> ranks;  // of a job, by growth of their own work
  std::vector<Change> by_op;      // the detail is the module that has most of the op's change, if one does
  std::vector<Change> by_module;

  [[nodiscard]] bool has_other_tokens() const {
    return tokens && !tokens->is_within_a_tenth() && shared_token_counts == 0;
  }
  [[nodiscard]] bool has_spread() const {
    return shared_token_counts == 0 && (spreads[0].count > 1 || spreads[1].count > 1);
  }
  // Whether the ranges overlap, and the medians differ by no more than the iterations of one side do.
  [[nodiscard]] bool is_within_spread() const;
};

// In op_aliases.cpp. Ops that do the same work for different cards or libraries get one name. Any other op
// keeps its own.
std::string common_name_of(std::string_view op);

// Each side has iterations of its kind. `judged` is the usual time or the computing.
IterationChange compare_iterations(const Run& before, IterationKind old_kind, const Run& after,
                                   IterationKind new_kind, Series::Figure judged);

}  // namespace ada
