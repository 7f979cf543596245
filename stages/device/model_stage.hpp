#pragma once

#include <map>
#include <optional>
#include <string_view>

#include "stages/advice/evidence.hpp"
#include "stages/device/analysis.hpp"
#include "stages/structure/finder/model_finder.hpp"

namespace ada {

// Where the model behind the kernels meets a profile's analysis.
class ModelStage {
 public:
  ModelStage(DeviceAnalysis& analysis, const Budget& budget);

  // Whether the timeline's spans of this name may tell where an iteration begins.
  [[nodiscard]] bool is_mark(std::string_view name) const;

  // Once the tasks are listed. Gives the times of as many iterations as --step needs, by their numbers.
  std::map<StepNumber, Window> find_iterations();

  // Once the timeline is analysed, and before any advice is given.
  void add_totals(const Filter& filter);
  void add_free_time();

  void add_notes(const DeviceEvidence& evidence, Notes& notes);

 private:
  DeviceAnalysis& analysis_;
  const Budget& budget_;
  std::optional<NamePattern> iteration_at_;
  std::optional<structure::ModelFinder> finder_;  // if there are tasks
};

}  // namespace ada
