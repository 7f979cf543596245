#pragma once

#include <set>

#include "stages/capture/raw/reading/decoder.hpp"
#include "stages/capture/raw/timeline_emitter.hpp"
#include "stages/capture/raw/traffic.hpp"

namespace ada::capture::raw {

// For collectives that a kernel on the AI CPU expands into parts, of which the host knows nothing. Those of
// HCCL join the host's collective. A fused op of computing and communication (MC2) has none, so its kernel
// stands for one.
class AicpuJoin {
 public:
  AicpuJoin(const RawMetadata& metadata, SortSpace& space, Problems& problems)
      : metadata_(metadata),
        space_(space),
        problems_(problems),
        notes_(space),
        unsubmitted_(space),
        kernels_(space) {}

  // All notes come before any run.
  void add(const AicpuNote& note);
  [[nodiscard]] bool is_used() const { return notes_.size() > 0 || !metadata_.aicpu_kernel_streams.empty(); }
  void add(const TaskRun& run, bool is_submitted);

  void finish(TimelineEmitter& emitter, TrafficSums& traffic);

 private:
  struct Unsubmitted {
    Nanos start;
    Nanos end;
    StreamKey stream;
    std::uint16_t task;

    [[nodiscard]] auto key() const { return std::tuple(stream, task, start); }
  };

  struct Part {
    Nanos start;
    Nanos end;
    StreamKey stream;
    TextId work;

    [[nodiscard]] auto key() const { return std::pair(start, stream); }
  };

  // When a kernel's first part starts, or its last one ends.
  struct Bound {
    Nanos noted;
    Nanos time;
    StreamKey kernel_stream;
    bool is_first;

    [[nodiscard]] auto key() const { return std::tuple(kernel_stream, noted, !is_first); }
  };

  struct Kernel {
    TaskRun run;

    [[nodiscard]] auto key() const { return std::pair(run.stream, run.start); }
  };

  void find_runs(Sorted<Part>& parts, Sorted<Bound>& bounds);
  void emit_fused_ops(const Sorted<Bound>& bounds, TimelineEmitter& emitter);
  void emit_parts(const Sorted<Part>& parts, TimelineEmitter& emitter, TrafficSums& traffic) const;

  const RawMetadata& metadata_;
  SortSpace& space_;
  Problems& problems_;
  Sorted<AicpuNote> notes_;
  Sorted<Unsubmitted> unsubmitted_;
  Sorted<Kernel> kernels_;
  std::set<StreamKey> hccl_streams_;                       // whose kernels are HCCL's
  std::set<std::pair<std::uint16_t, Hash>> fused_groups_;  // by device
};

}  // namespace ada::capture::raw
