#pragma once

#include <map>
#include <memory>
#include <optional>

#include "stages/structure/finder/efficiency.hpp"
#include "stages/structure/finder/iterations.hpp"

namespace ada::structure {

// Builds a profile's Structure from its tasks.
class ModelFinder {
 public:
  struct Setup {
    HostRanges ranges;
    std::optional<NamePattern> iteration_at;
    IterationChoice choice;
    Card card;
    bool lists_layers = false;
  };

  // Finds the iterations and the layers.
  ModelFinder(const TaskIndex& index, const TaskList& tasks, const Setup& setup, const Budget& budget);

  // Adds the figures of the kernels that the filter keeps. The index must be finished.
  void add_totals(const Filter& filter);

  [[nodiscard]] int device() const { return view_.device(); }

  std::shared_ptr<Structure> structure;
  // The first and the last of the whole iterations, and of those that are chosen.
  std::map<StepNumber, Window> outer_iterations;

 private:
  void add_kinds(const Layout& layout, const LongList<MeasuredIteration>& iterations,
                 const IterationChoice& choice);

  DeviceView view_;
  CostModel costs_;
};

}  // namespace ada::structure
