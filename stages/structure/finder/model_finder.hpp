#pragma once

#include <array>
#include <map>
#include <memory>
#include <optional>
#include <span>
#include <vector>

#include "stages/structure/finder/efficiency.hpp"
#include "stages/structure/finder/layout.hpp"

namespace ada::structure {

// Where the kernels of one iteration belong in the model, and how much work they do.
struct IterationContents {
  std::vector<PartTime> parts;  // the longest first; needs layers
  std::int64_t passes = 0;      // forward ones, if known
  WorkDone work;
};

// Builds a profile's Structure from its tasks.
class ModelFinder {
 public:
  struct Setup {
    HostRanges ranges;
    std::optional<NamePattern> iteration_at;
    std::optional<StepRange> numbers;  // of the iterations to keep
    Window window;                     // in which they must lie
    Card card;
    bool lists_layers = false;
  };

  ModelFinder(const TaskIndex& index, const TaskList& tasks, Setup setup, const Budget& budget);

  // Finds the layers too.
  void find_iterations();

  // Call it once, with the median of each kind of iteration. The first gives the structure its median layer.
  std::vector<IterationContents> describe(const std::vector<Iteration>& medians);

  // Sums the rows that the filter keeps. It may run beside the two above.
  void add_rows(std::span<const Row> rows, const Filter& filter);
  // Gives the structure the figures of those rows.
  void finish();

  std::shared_ptr<Structure> structure;
  // The first and the last of the whole iterations, and of those that are chosen.
  std::map<StepNumber, Window> outer_iterations;

 private:
  void list_iterations(const Layout& layout);

  Setup setup_;
  const Budget& budget_;
  DeviceView view_;
  CostModel costs_;
  std::vector<Amount> calls_;  // by signature
  std::array<Amount, family_names.size()> families_;
  std::optional<Layout> layout_;  // until describe()
};

}  // namespace ada::structure
