#pragma once

#include <array>
#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "grammars/capture/raw/device_records.hpp"

// How the counter columns of a kernel table follow from the events that a core counted.
namespace ada::capture::raw {

// Of one kind of core in one kernel, summed over its cores.
struct EventCounts {
  std::uint64_t cycles = 0;
  std::array<std::uint64_t, counted_events> counts{};

  void add(const EventCounts& more);
};

// How long each core ran, in microseconds. Blocks run in rounds, one on each core. 0 if a figure is not
// known.
double core_time(double cycles, double megahertz, std::int64_t blocks, std::int64_t cores);

struct Metric {
  enum class Formula : std::uint8_t {
    core_time,
    cycles,
    sum,        // of the counts, each times its weight
    ratio,      // that sum for each cycle
    time,       // that ratio of the core's time
    bandwidth,  // that sum is bits, and the result GB/s
    quotient    // that sum divided by the count at `divisor`
  };

  std::string name;  // as in a database, without aic_ or aiv_
  Formula formula;
  std::array<double, counted_events> weights{};
  std::size_t divisor = 0;

  // `time_of_core` is the core_time().
  [[nodiscard]] double value(const EventCounts& counted, double time_of_core, double nominal_megahertz) const;
};

// `set` is a name such as PipeUtilization, and `events` are those that were counted for it, in their order.
// The result is in the order of the table's columns, and empty for a set that is not known.
std::vector<Metric> metrics_of(std::string_view set, std::span<const std::uint32_t> events);

}  // namespace ada::capture::raw
