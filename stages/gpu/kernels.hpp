#pragma once

#include <optional>
#include <tuple>
#include <utility>
#include <vector>

#include "stages/chrome_trace/raw_trace.hpp"
#include "stages/timeline/records/records.hpp"

namespace ada::gpu {

// What the details of a RawKind are.
namespace detail {

enum Number : std::uint8_t { device, stream, bytes };
enum KernelText : std::uint8_t { collective, group };
enum OpText : std::uint8_t { dims, types };

}  // namespace detail

// Holds a trace's kernels until its end. Only then is it known which op gave one its shapes, whether a graph
// launched it, and whether that was before the profile began.
class PendingKernels {
 public:
  struct Kernel {
    Nanos start;
    Nanos end;
    std::int64_t launch;  // its "correlation"
    KindId kind;
  };

  explicit PendingKernels(SortSpace& space) : kernels_(space), host_spans_(space), matmul_launches_(space) {}

  void add(const Kernel& kernel) { kernels_.add(kernel); }
  void add_matmul_op(Nanos start, Nanos end, KindId kind) { host_spans_.add({start, end, kind, true}); }
  void add_call(Nanos start, std::int64_t correlation, KindId kind, bool replays_graph);

  // Gives them to the timeline.
  void release(const chrome_trace::RawTrace& trace, TimelineRecords& timeline);

 private:
  struct HostSpan {
    Nanos start;
    std::int64_t value;  // a matmul op's end, or a call's correlation
    KindId kind;
    bool is_op;
  };

  struct MatmulLaunch {
    std::int64_t correlation;
    Nanos op_start;
    KindId op;
  };

  static std::tuple<Nanos, bool, std::int64_t> order_of(const HostSpan& span) {
    return {span.start, !span.is_op, span.value};
  }
  static std::pair<std::int64_t, Nanos> launch_order(const Kernel& kernel) {
    return {kernel.launch, kernel.start};
  }

  void find_matmul_launches(const TimelineRecords& timeline);

  ExternalSorter<Kernel, ByKey<launch_order>> kernels_;
  ExternalSorter<HostSpan, ByKey<order_of>> host_spans_;
  ExternalSorter<MatmulLaunch, ByKey<&MatmulLaunch::correlation>> matmul_launches_;
  std::optional<std::int64_t> first_call_;
  std::vector<std::int64_t> replays_;
};

}  // namespace ada::gpu
