#include "stages/device/model_stage.hpp"

namespace ada {

bool ModelStage::is_mark(std::string_view /*name*/) const {
  return analysis_.options.iteration_at.has_value();
}

std::map<StepNumber, Window> ModelStage::find_iterations() { return analysis_.index.steps.host_steps(); }

void ModelStage::add_notes(const DeviceEvidence& /*evidence*/, Notes& /*notes*/) {}

}  // namespace ada
