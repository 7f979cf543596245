#pragma once

#include <array>
#include <cstdint>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <string_view>
#include <vector>

#include "stages/attribute/filter.hpp"
#include "stages/diff/iteration_times.hpp"
#include "stages/reduce/op_table.hpp"

namespace ada {

struct DeviceWork;

// Sides that share no iterations are compared as wholes. So each capture also counts as one iteration of this
// kind.
inline constexpr IterationKind whole_run = IterationKind::outside;

inline constexpr std::string_view level_setting = "profiler level";

// One side of a comparison: a log, a capture, an ops report, or all ranks of a job.
struct Run {
  // The sums of some iterations, without stalls and waits between requests.
  struct Sums {
    std::int64_t iterations = 0;
    TimeParts time;
  };

  struct Rank {
    std::optional<std::int64_t> number;
    std::vector<StepRange> rounds;  // the profiler's steps in each of its captures
    std::map<IterationKind, Sums> sums;
    NamedTimes kernel_types;  // booked time, without exchanges
    std::int64_t iterations = 0;
    std::int64_t kernels = 0;  // and collectives, in its steps
    std::optional<std::int64_t> layers;
    Amount stalls;
    bool has_timeline = false;
  };

  // The stall in which a device was free for longest.
  struct WorstStall {
    Nanos free = 0;
    std::optional<std::int64_t> rank;
    std::string call;
    std::string next_kernel;
  };

  std::string format;  // empty for an ops report
  bool is_about_device = false;
  OpTable ops;
  std::int64_t inputs = 0;
  std::int64_t dumps = 0;
  std::int64_t spans = 0;  // that the filter kept; of an ops report, its rows
  std::int64_t filtered_out = 0;
  bool is_cut = false;
  bool lost_device_records = false;

  // The rest is of captures. Of one with several devices, the times are those of the busiest.
  std::string device_name;
  std::map<std::string, std::set<std::string>> setup;  // as in DeviceWork, with the values of all ranks
  std::vector<Rank> ranks;
  std::optional<std::int64_t> repeated_rank;  // it has captures that are not rounds of one run
  bool has_steps = true;
  bool has_other_devices = false;
  bool ignores_filter = false;       // as in JobFacts
  std::map<Series, Spread> spreads;  // from IterationTimes::finish()
  WorstStall worst_stall;

  // These are summed over the ranks.
  std::map<IterationKind, std::array<Amounts, time_part_names.size()>> rows;  // by name and category
  Amounts shapes;               // kernels by type and input shapes; a bounded number
  Amounts owners;               // kernels by the op and the module that issued them
  double owned_iterations = 0;  // how many iterations `owners` cover

  void add(std::optional<std::int64_t> rank, const DeviceWork& work, IterationTimes& times);

  // Without `whole_run`.
  [[nodiscard]] std::set<IterationKind> kinds() const;
  // Its count is 0 if there is no such series.
  [[nodiscard]] Spread spread_of(Series series) const;
};

// Whether much of a side's matmul time is in sizes that the other lacks. False if either has no shapes.
bool shapes_differ(const Run& before, const Run& after);

}  // namespace ada
