#pragma once

#include <array>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "core/io/budget.hpp"
#include "core/io/spill_array.hpp"
#include "core/model/catalog.hpp"
#include "core/time/durations.hpp"
#include "core/time/time.hpp"
#include "stages/model/job_facts.hpp"
#include "stages/model/step_index.hpp"

namespace ada {

// The times of one step on one device. Unlike the breakdown, it counts a task for its own step even if the
// task runs on into the next. A profile without steps has one, of `no_step`.
struct StepTime {
  std::string device;
  StepNumber step = no_step;
  Nanos start = 0;
  Nanos span = 0;
  Nanos computing = 0;
  Nanos communication = 0;
  Nanos overlapped = 0;
  Nanos free = 0;
  Nanos bubble = 0;
  // With a timeline: the host's span, and the time from its start to the step's first task.
  std::optional<Nanos> host;
  std::optional<Nanos> preparing;

  [[nodiscard]] Nanos not_overlapped() const { return communication - overlapped; }
};

// A communication op, collective or point to point. Names are in DeviceWork::names, and may be empty.
struct Collective {
  static constexpr std::int32_t unknown = -1;

  Nanos start = 0;
  Nanos duration = 0;
  // These three are a CollectiveName. Keeping the serial number apart keeps the distinct names few.
  NameId name_start = no_name;
  NameId name_end = no_name;
  std::int64_t serial = unknown;
  NameId group = no_name;  // as the timeline calls it, which may be a number of this rank's own
  NameId device = no_name;
  StepNumber step = no_step;
  // These need a timeline that has the op's parts.
  Nanos transfer = unknown;
  std::int64_t bytes = unknown;
  std::int32_t waited_for = unknown;  // the peer of the longest wait, as a rank within the group
  Nanos transit = unknown;            // the transfer, by the vendor's own analysis

  [[nodiscard]] Nanos wait() const { return transfer == unknown ? unknown : duration - transfer; }
  [[nodiscard]] Nanos best_transfer() const { return transfer == unknown ? transit : transfer; }
};

// A collective's name, in three parts. The serial number counts the calls within the group, and matches them
// between ranks. Without one, `start` is the whole name, and calls are matched by their order.
struct CollectiveName {
  std::string_view start;
  std::int64_t serial = Collective::unknown;
  std::string_view end;
};

enum class FreeCause : std::uint8_t { not_issued, queued, launched, unlinked };
inline constexpr std::array<std::string_view, 4> free_cause_names{"not_issued", "queued", "launched",
                                                                  "unlinked"};
inline std::string_view name_of(FreeCause cause) { return free_cause_names[static_cast<std::size_t>(cause)]; }

constexpr bool is_on_host(FreeCause cause) { return cause <= FreeCause::queued; }

// Launching a kernel takes the host far less, so a gap of this length has another cause.
inline constexpr Nanos shortest_long_gap = millisecond;

// What the host was doing while a device was free.
struct FreeTime {
  std::string device;
  FreeCause cause = FreeCause::unlinked;
  std::string call;    // empty outside any span
  std::string source;  // the user's line, if the capture has stacks
  Nanos time = 0;
  Window longest{0, 0};  // its longest unbroken stretch, the earliest of equals
};

// One stretch in which a device was free.
struct Gap {
  Nanos start = 0;
  Nanos end = 0;
  std::array<Nanos, free_cause_names.size()> by_cause{};  // the first three follow each other in time
  FreeTime largest_part;  // of its longest cause: the innermost call that covers half of that, if any does
  std::string task;       // that ended it
  std::optional<Nanos> launch;  // of that task
  std::int64_t launch_thread = 0;
  std::string launch_call;  // the op, or else the call, in which the program issued it
  std::string launch_source;
};

struct MemorySample {
  Nanos time = 0;
  std::int64_t allocated = 0;  // bytes
  std::int64_t reserved = 0;
};

// The kernels of one type and input shape on one core. Its texts lie in DeviceWork::catalog.
struct KernelTotals {
  std::string_view type;
  std::string_view input_shapes;  // empty if the profile has none
  bool communicates = false;
  Amount calls;
  Nanos outside_steps = 0;  // of their total, in a profile that has steps
};

// The compute tasks that one part of the program issued. A name is empty where the profile does not tell.
struct OwnedTime {
  std::string pass;  // forward, backward or optimizer; empty without a launch
  std::string module;
  std::string op;
  std::string range;
  std::string source;
  std::int64_t count = 0;
  Nanos total = 0;
};

namespace structure {
struct Structure;
}
struct TimeBreakdown;

// What a profile of devices tells beyond its spans, for comparing ranks and runs, and for the web page.
// It covers what the filters keep.
struct DeviceWork {
  explicit DeviceWork(const Budget& budget)
      : collectives(budget, Budget::Cache::results),
        exchanges(budget, Budget::Cache::results),
        kernels(budget, Budget::Cache::results) {}

  void set_name(Collective& collective, const CollectiveName& name) {
    collective.name_start = names.intern(name.start);
    collective.serial = name.serial;
    collective.name_end = names.intern(name.end);
  }

  [[nodiscard]] std::string name_of(const Collective& collective) const {
    std::string name(names[collective.name_start]);
    if (collective.serial == Collective::unknown) return name;
    return name.append(std::to_string(collective.serial)).append(names[collective.name_end]);
  }

  Nanos start = 0;                           // of its first task, whatever the filters keep
  std::string level;                         // of the profiler, if known: "Level1"
  std::string device_name;                   // see Producer
  std::map<std::string, std::string> setup;  // the card, versions and environment variables that are recorded
  bool has_timeline = false;

  StepIndex step_index;
  std::vector<StepTime> steps;         // by device, then by start
  Names names;                         // of the collectives
  SpillArray<Collective> collectives;  // by start
  // Kernels that wait for other ranks though they count as computing, by start. Their names are their types.
  SpillArray<Collective> exchanges;
  std::shared_ptr<const Catalog> catalog;
  SpillArray<KernelTotals> kernels;                       // the longest first
  std::shared_ptr<const structure::Structure> structure;  // iterations and layers; null without kernels
  std::shared_ptr<const TimeBreakdown> breakdown;         // never null once the recording is analysed

  // These need a timeline.
  std::vector<OwnedTime> device_time;  // the largest first
  std::vector<FreeTime> free_time;     // the largest first
  std::vector<Gap> longest_gaps;       // a bounded number, by start

  std::vector<MemorySample> memory;  // of the fullest device; a bounded number, each the peak of its stretch

  JobFacts job;
};

}  // namespace ada
