#pragma once

#include <optional>

#include "core/io/spill_array.hpp"
#include "stages/capture/raw/detail_rows.hpp"
#include "stages/capture/raw/reading/problems.hpp"
#include "stages/capture/raw/timeline_emitter.hpp"
#include "stages/capture/raw/traffic.hpp"

// The steps that join the sorted records of raw data. A sorter that is passed by value is used up.
namespace ada::capture::raw {

class AicpuJoin;
class TorchJoin;

// What all joins read and fill.
struct JoinContext {
  const RawMetadata& metadata;
  const ImportTarget& target;
  Problems& problems = target.recording.problems;
  TimelineEmitter emitter{metadata, target};
  TrafficSums traffic{metadata.texts};
  std::optional<RawDetailRows> table;  // only if the vendor's table is asked for
};

// What the host asked of the devices.
struct Submitted {
  explicit Submitted(SortSpace& space)
      : tasks(space),
        sub_tasks(space.budget(), Budget::Cache::lookups),
        collectives(space.budget(), Budget::Cache::results) {}

  Sorted<Submission> tasks;
  SpillArray<SubTask> sub_tasks;             // those of one task by their context
  SpillArray<CalledCollective> collectives;  // in the host's order
  Nanos latest = 0;                          // the start of the host's last call
  Problems problems;                         // of the host's records
};

// Replays the calls and returns of each thread into spans.
void emit_python_frames(Sorted<PythonEvent> events, JoinContext& context);

// Emits CANN's calls, once `torch` is finished.
void emit_calls(const Sorted<Call>& calls, const TorchJoin& torch, JoinContext& context);

// Gives each track the description and the launch of the calls around it. It emits nothing, so it can run
// beside the steps that do.
void join_host(const Sorted<Call>& calls, Sorted<Detail> details, const RawMetadata& metadata,
               Submitted& submitted);

// Pairs the logs into runs, and gives each its counters and what the host said of it. Returns the runs that
// are parts of collectives.
Sorted<PartRun> join_devices(Sorted<Log> logs, Sorted<Counters> counters, Submitted& submitted,
                             AicpuJoin& aicpu, JoinContext& context);

// Emits each run of a collective, which lasts as long as its parts on the main stream, and those parts.
void join_collectives(Sorted<PartRun> parts, const Submitted& submitted, JoinContext& context);

}  // namespace ada::capture::raw
