#pragma once

#include <array>
#include <cmath>
#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "core/time/time.hpp"
#include "grammars/capture/raw/device_records.hpp"
#include "stages/capture/raw/reading/listing.hpp"

namespace ada::capture::raw {

// From a counter's ticks to the time since the Unix epoch.
struct TickClock {
  std::uint64_t first_tick = 0;
  Nanos first_time = 0;
  double tick = 1;  // in nanoseconds

  // Negative if it is not within a year of the first tick, which no true time is.
  [[nodiscard]] Nanos time_of(std::uint64_t ticks) const {
    const double since = static_cast<double>(static_cast<std::int64_t>(ticks - first_tick)) * tick;
    if (std::abs(since) >= static_cast<double>(365 * day)) return -1;
    return first_time > forever / 3 ? -1 : first_time + static_cast<Nanos>(since);
  }
};

inline constexpr auto pipe_names =
    std::to_array<std::string_view>({"vec", "mac", "scalar", "mte1", "mte2", "mte3", "fixpipe"});
inline constexpr std::size_t mac_pipe = 1;

// What one kind of core counted.
struct CoreSettings {
  static constexpr std::size_t absent = ~std::size_t{0};

  std::array<std::size_t, counted_events> pipes;       // for each event, its place in pipe_names
  std::array<std::size_t, pipe_names.size()> columns;  // for each of those, its place in Settings::pipes
};

// A set of metrics, such as PipeUtilization, and the events that one kind of core counted for it.
struct CountedEvents {
  std::string set;
  std::vector<std::uint32_t> events;
};

struct DeviceSettings {
  TickClock clock;
  double megahertz = 0;  // of the cores, until a record says otherwise
  std::int64_t cube_cores = 0;
  std::int64_t vector_cores = 0;
  Nanos begin = 0;  // of its log, a little after that of the host
};

// What torch_npu was asked to record. All is false without a profiler_info file.
struct TorchSettings {
  bool is_known = false;
  bool has_cpu = false;
  bool has_npu = false;
  bool has_stacks = false;
  bool has_memory = false;
  std::int64_t active_steps = 0;
};

// What the small files beside the raw data say.
struct Settings {
  TickClock host_clock;
  TickClock torch_clock;
  Nanos begin = 0;  // what ended earlier is of the profiler's warm-up
  std::optional<Nanos> end;
  int level = -1;            // of the profiler, if it is known
  bool has_metrics = false;  // of the cores
  TorchSettings torch;
  std::map<std::uint16_t, DeviceSettings> devices;

  bool has_one_core = false;  // that does the work of both kinds
  CountedEvents cube_events;  // these two are empty unless each task was counted
  CountedEvents vector_events;
  CoreSettings cube{};
  CoreSettings vector{};
  std::vector<std::string> pipes;  // as in a kernel table; empty if they were not counted

  Problems problems;  // of these files

  [[nodiscard]] bool is_level0() const { return level == 0; }
  [[nodiscard]] bool has_op_info() const { return level > 0; }

  // Throws if the chip or a layout is not known, or a clock cannot be set.
  static Settings of(const Listing& listing);
};

// When the last kernel of the capture ended, as the ends of the devices' logs show. 0 if they show none.
Nanos end_of_last_kernel(const Listing& listing, const Settings& settings);

}  // namespace ada::capture::raw
