#include "stages/advice/evidence.hpp"
#include "stages/gpu/importer.hpp"

namespace ada::gpu {
namespace {

Recommendations gpu_recommendations(const DeviceEvidence& /*evidence*/) {
  Recommendations all = pytorch_recommendations();
  all.sync_in_each_op = "Unset CUDA_LAUNCH_BLOCKING if it is set";
  return all;
}

std::vector<Finding> what_trace_lacks(const DeviceEvidence& evidence) {
  const TimelineAnalysis& timeline = *evidence.timeline;
  if (timeline.tasks.tasks == 0) {
    // The runtime's calls are recorded with the device's activity.
    return {{"missing_tasks",
             timeline.contents.runtime
                 ? "The trace has no kernel, although the GPU's activity was on: it has calls of the GPU's "
                   "runtime."
                 : "The trace has no kernel. Profile with ProfilerActivity.CUDA among the activities.",
             1}};
  }
  if (timeline.tasks.launches == 0)
    return {
        {"missing_launches", "No kernel is linked to a launch, so idle time has no cause on the host.", 1}};
  if (!timeline.contents.ops) {
    return {{"missing_stacks",
             "The trace has no ops. To see ops and source lines, profile with ProfilerActivity.CPU among the "
             "activities.",
             1}};
  }
  if (timeline.contents.python_functions) return {};
  return {{"missing_stacks", "To see modules and source lines, profile with with_stack=True.", 1}};
}

}  // namespace

const Producer& producer() {
  static constexpr Producer torch_profiler{
      .device_name = "GPU", .recommendations = gpu_recommendations, .missing_settings = what_trace_lacks};
  return torch_profiler;
}

}  // namespace ada::gpu
