#pragma once

#include <optional>

#include "stages/structure/finder/marks.hpp"
#include "stages/structure/order/passes.hpp"

namespace ada::structure {

// Where a device's iterations and passes lie among its tasks.
struct Layout : ForwardPasses {
  Sequence sequence;
  Basis basis = Basis::none;
  IterationStarts starts;

  [[nodiscard]] KernelRange kernels_of(TaskRange tasks) const {
    return {sequence.position_of(tasks.from), sequence.position_of(tasks.to)};
  }

  // Hands over the runs of attentions that lie wholly within the range.
  template <class Handler>
  void for_each_run(KernelRange within, Handler handle) const {
    if (!passes) return;
    const LongList<AttentionRun>& runs = passes->runs;
    const std::int64_t first = attentions.index_at(within.from);
    const std::int64_t end = attentions.index_at(within.to);
    for (std::int64_t i = runs.first_that([first](const AttentionRun& run) { return run.first >= first; });
         i < runs.size() && runs[i].end() <= end; ++i)
      handle(runs[i]);
  }
};

// The first evidence that the capture has decides. With a `pattern`, nothing else does.
Layout layout_of(const DeviceView& view, const HostRanges& ranges, const std::optional<NamePattern>& pattern,
                 const Budget& budget);

// Sets the iteration's tokens from its shapes, and its kind if it has none yet.
void describe_batch(const DeviceView& view, const Layout& layout, TaskRange tasks, Iteration& iteration);

}  // namespace ada::structure
