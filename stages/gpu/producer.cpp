#include "stages/gpu/producer.hpp"

#include "stages/advice/evidence.hpp"

namespace ada::gpu {
namespace {

Cures gpu_cures(const DeviceEvidence& evidence) {
  Cures cures = pytorch_cures(evidence);
  cures.sync_in_each_op = "unset CUDA_LAUNCH_BLOCKING if it is set";
  return cures;
}

std::vector<Finding> what_trace_lacks(const DeviceEvidence& evidence) {
  const TimelineAnalysis& timeline = *evidence.timeline;
  if (timeline.tasks.tasks == 0) {
    return {{"missing_tasks",
             "the trace has no kernel, so it cannot say why a device was free; profile with "
             "ProfilerActivity.CUDA among the activities",
             1}};
  }
  if (timeline.tasks.launches == 0)
    return {{"missing_launches", "no kernel is linked to a launch, so the free time has no cause on the host",
             1}};
  if (!timeline.contents.ops) {
    return {{"missing_stacks",
             "the trace has no ops, so no op, module or source line can be named; profile with "
             "ProfilerActivity.CPU among the activities",
             1}};
  }
  if (timeline.contents.python_functions) return {};
  return {{"missing_stacks",
           "the trace has no Python functions, so no module or source line can be named; profile with "
           "with_stack=True",
           1}};
}

}  // namespace

const Producer& producer() {
  static constexpr Producer torch_profiler{
      "GPU", gpu_cures, [](const DeviceEvidence& /*evidence*/) { return std::vector<Advice>(); },
      what_trace_lacks};
  return torch_profiler;
}

}  // namespace ada::gpu
