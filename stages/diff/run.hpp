#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <utility>
#include <vector>

#include "stages/job/rank_work.hpp"
#include "stages/reduce/op_table.hpp"

namespace ada {

// Times by name, summed over some steps or iterations of all ranks that have them.
struct SummedTimes {
  NamedTimes times;
  std::int64_t steps = 0;

  void add(const NamedTimes& more, std::int64_t more_steps);
};

// Where the time of steps, or of one kind of iteration, goes.
struct Breakdown {
  static constexpr char module_separator = '\n';

  SummedTimes computing;  // by op type
  SummedTimes communication;
  SummedTimes free;
  SummedTimes families;
  SummedTimes owners;  // by the op and the module that issued the kernels, with the separator between
};

// One side of a comparison: a log, a capture, an ops report, or all ranks of a job.
struct Run {
  struct Rank {
    std::optional<std::int64_t> number;
    std::vector<RankStep> steps;
    std::map<std::string, std::vector<RankStep>> iterations;  // the whole ones, by kind
    NamedTimes computing;                                     // by op type, without exchanges
    std::int64_t kernels = 0;                                 // and collectives, in its steps
    bool has_timeline = false;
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
  std::string device_name;
  std::vector<Rank> ranks;
  std::set<std::string> levels;
  Breakdown of_steps;
  std::map<std::string, Breakdown> of_iterations;  // the median one of each rank, by kind
  // The time of matmuls, by the elements of their two largest inputs. Those are the same on any card.
  std::map<std::pair<double, double>, Nanos> matmul_sizes;

  // `own_ops` are the capture's. They are not added to `ops`.
  void add(std::optional<std::int64_t> rank, const DeviceWork& work, const OpTable& own_ops);
};

// Whether much of a side's matmul time is in sizes that the other lacks. Not so if either has no shapes.
bool shapes_differ(const Run& before, const Run& after);

}  // namespace ada
