#pragma once

#include <map>
#include <set>

#include "stages/capture/raw/joins.hpp"
#include "stages/capture/raw/reading/decoder.hpp"

namespace ada::capture::raw {

// For collectives that a kernel on the AI CPU expands into parts, of which the host knows nothing. Those of
// HCCL join the host's collective. A fused op of computing and communication (MC2) has none, so its kernel
// stands for one.
class AicpuJoin {
 public:
  explicit AicpuJoin(JoinContext& context) : context_(context) {}

  // All notes come before any run.
  void add(const AicpuNote& note);
  [[nodiscard]] bool is_used() const { return notes_.size() > 0 || !metadata_.aicpu_kernel_streams.empty(); }
  void add(const TaskRun& run, bool is_submitted);

  void finish();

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

  static std::pair<StreamKey, Nanos> order_of(const TaskRun& run) { return std::pair(run.stream, run.start); }

  void find_runs(Sorted<Part>& parts, Sorted<Bound>& bounds);
  void emit_fused_ops(const Sorted<Bound>& bounds);
  void emit_parts(const Sorted<Part>& parts);

  JoinContext& context_;
  const RawMetadata& metadata_ = context_.metadata;
  Sorted<AicpuNote> notes_{context_.target.space};
  Sorted<Unsubmitted> unsubmitted_{context_.target.space};
  ExternalSorter<TaskRun, ByKey<order_of>> kernels_{context_.target.space};
  std::set<StreamKey> hccl_streams_;         // whose kernels are HCCL's
  std::map<Group, std::int64_t> fused_ops_;  // how many each group has had
};

}  // namespace ada::capture::raw
