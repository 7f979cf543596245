#pragma once

#include <utility>
#include <vector>

#include "stages/chrome_trace/raw_trace.hpp"
#include "stages/timeline/records.hpp"

namespace ada::gpu {

// What the details of a RawKind are.
namespace detail {

enum Number : std::uint8_t { device, stream, bytes };
enum KernelText : std::uint8_t { collective, group };
enum OpText : std::uint8_t { dims, types };

}  // namespace detail

// Holds a trace's kernels until its end. Only then is it known which op gave one its shapes, whether a graph
// launched it, and whether that was before the profile began.
class HeldKernels {
 public:
  struct Kernel {
    std::int64_t op;  // its "External id"; negative for none
    Nanos start;
    Nanos end;
    std::int64_t launch;  // its "correlation"
    KindId kind;
  };

  explicit HeldKernels(SortSpace& space) : kernels_(space), matmuls_(space) {}

  void add(const Kernel& kernel) { kernels_.add(kernel); }
  void add_matmul_op(std::int64_t id, KindId kind) { matmuls_.add({id, kind}); }
  void add_call(std::int64_t correlation, bool replays_graph);

  // Gives them to the timeline.
  void release(const chrome_trace::RawTrace& trace, TimelineRecords& timeline);

 private:
  struct MatmulOp {
    std::int64_t id;
    KindId kind;
  };

  static std::pair<std::int64_t, Nanos> order_of(const Kernel& kernel) { return {kernel.op, kernel.start}; }

  ExternalSorter<Kernel, ByKey<order_of>> kernels_;
  ExternalSorter<MatmulOp, ByKey<&MatmulOp::id>> matmuls_;
  std::optional<std::int64_t> first_call_;
  std::vector<std::int64_t> replays_;
};

}  // namespace ada::gpu
