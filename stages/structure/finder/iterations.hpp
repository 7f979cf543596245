#pragma once

#include <optional>
#include <utility>

#include "stages/structure/finder/layout.hpp"

namespace ada::structure {

// Which whole iterations the filters keep.
struct IterationChoice {
  std::optional<StepRange> numbers;
  Window window;  // they must lie within it

  [[nodiscard]] bool keeps(const Iteration& iteration) const {
    return (!numbers || numbers->holds(iteration.number)) && iteration.start >= window.from &&
           iteration.end() <= window.to;
  }
};

struct MeasuredIteration {
  Iteration figures;
  TaskRange tasks;
};

// Sets the iteration's tokens from its shapes, and its kind if it has none yet.
void describe_batch(const DeviceView& view, const Layout& layout, TaskRange tasks, Iteration& iteration);

// The whole ones.
LongList<MeasuredIteration> measure_iterations(const DeviceView& view, const Layout& layout);

// Of the iterations of one kind that are chosen; its `count` is 0 if there are none. The median's tasks come
// too.
std::pair<KindSummary, TaskRange> summarise(const DeviceView& view,
                                            const LongList<MeasuredIteration>& iterations, Kind kind,
                                            const IterationChoice& choice, const Budget& budget);

}  // namespace ada::structure
