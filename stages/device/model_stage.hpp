#pragma once

#include <map>
#include <string_view>

#include "stages/advice/evidence.hpp"
#include "stages/device/analysis.hpp"

namespace ada {

// Where the model behind the kernels meets a profile's analysis.
class ModelStage {
 public:
  explicit ModelStage(DeviceAnalysis& analysis) : analysis_(analysis) {}

  // Whether the timeline's spans of this name may tell where an iteration begins.
  [[nodiscard]] bool is_mark(std::string_view name) const;

  // Once the tasks are listed. Gives the time of each whole iteration, by its number.
  std::map<StepNumber, Window> find_iterations();

  void add_notes(const DeviceEvidence& evidence, Notes& notes);

 private:
  DeviceAnalysis& analysis_;
};

}  // namespace ada
