#pragma once

#include <map>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "stages/job/rank_work.hpp"
#include "stages/reduce/op_table.hpp"

namespace ada {

// One side of a comparison: a log, a capture, an ops report, or all ranks of a job.
struct Run {
  struct Rank {
    std::optional<std::int64_t> number;
    std::vector<RankStep> steps;
  };

  std::string format;  // empty for an ops report
  bool is_about_device = false;
  OpTable ops;
  std::int64_t inputs = 0;
  std::int64_t dumps = 0;
  std::int64_t spans = 0;  // that the filter kept; of an ops report, its rows
  std::int64_t filtered_out = 0;
  bool has_problems = false;
  bool is_cut = false;

  // Of captures.
  std::vector<Rank> ranks;
  std::set<std::string> levels;
  NamedTimes free_time;
  std::int64_t steps_with_ops = 0;  // of all ranks, which `ops` and `free_time` are the sums of
  std::int64_t steps_with_free_time = 0;

  void add(std::optional<std::int64_t> rank, RankWork work, bool has_spans);
};

}  // namespace ada
