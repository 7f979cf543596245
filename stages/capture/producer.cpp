#include "stages/capture/producer.hpp"

#include <fmt/core.h>

#include <tuple>
#include <vector>

#include "core/text/text.hpp"
#include "stages/advice/evidence.hpp"
#include "stages/capture/capture_info.hpp"
#include "stages/capture/missing_settings.hpp"

namespace ada::capture {
namespace {

// Some of a capture's kernels. Only the time that nothing else overlaps could be saved.
struct Culprits {
  std::int64_t count = 0;
  Nanos alone = 0;
  TaskWork worst;
  Nanos worst_alone = 0;

  // "Cast of 4096,151936 from FLOAT to DT_BF16"
  [[nodiscard]] std::string worst_text(std::string_view from, std::string_view to) const {
    std::string text(worst.type);
    if (!worst.input_shapes.empty()) text += fmt::format(" of {}", worst.input_shapes);
    if (!from.empty() && !to.empty() && from != to) text += fmt::format(" from {} to {}", from, to);
    return worst_alone == alone ? "all of it " + text
                                : fmt::format("{} of it {}", duration_text(worst_alone), text);
  }
};

Culprits kernels_that(const DeviceEvidence& evidence, bool (*is_meant)(const TaskWork&)) {
  const TaskIndex& index = evidence.index;
  Culprits found;
  std::vector<bool> is_counted(index.groups.size());
  for (std::uint32_t id = 0; id < index.signatures.size(); ++id) {
    const TaskWork work = index.work_of(id);
    if (work.is_driver || !is_meant(work)) continue;
    const std::uint32_t group = index.signatures[id].group;
    if (!is_counted[group]) found.count += evidence.summary.groups[group].count;
    is_counted[group] = true;
    const Nanos alone = evidence.summary.time_alone[id];
    found.alone += alone;
    if (alone > found.worst_alone) std::tie(found.worst, found.worst_alone) = std::pair(work, alone);
  }
  return found;
}

// Many ops run there whatever their types are, so only a wide type is a reason to change one.
Advice ai_cpu_advice(const DeviceEvidence& evidence) {
  const Culprits kernels = kernels_that(evidence, [](const TaskWork& work) { return work.core == "AI_CPU"; });
  const std::string_view first_type =
      kernels.worst.input_types.substr(0, kernels.worst.input_types.find(';'));
  std::string_view cure;
  if (first_type.ends_with("INT64"))
    cure = ": its input is int64, for which the AI Core has few kernels, so try int32";
  if (first_type.ends_with("DOUBLE"))
    cure = ": its input is float64, for which the AI Core has no kernels, so try float32";
  return {"ai_cpu", kernels.alone,
          fmt::format("{} on the slow AI CPU hold the device for {}, {}{}", counted(kernels.count, "kernel"),
                      duration_text(kernels.alone), kernels.worst_text({}, {}), cure)};
}

// A cast is often meant, as of the logits to FP32, and an op may transform its operands whatever is set. So
// the fact stands alone.
Advice conversion_advice(const DeviceEvidence& evidence) {
  const Culprits kernels = kernels_that(
      evidence, [](const TaskWork& work) { return work.type == "TransData" || work.type == "Cast"; });
  return {"conversions", kernels.alone,
          fmt::format("{} only convert data (TransData, Cast) for {}, {}", counted(kernels.count, "kernel"),
                      duration_text(kernels.alone),
                      kernels.worst_text(kernels.worst.input_types, kernels.worst.output_types))};
}

std::vector<Advice> kernel_advice(const DeviceEvidence& evidence) {
  return {ai_cpu_advice(evidence), conversion_advice(evidence)};
}

// torch_npu calls aclnn ops only while jit_compile is off.
bool has_aclnn_ops(const DeviceEvidence& evidence) {
  if (evidence.timeline == nullptr) return false;
  const Names& names = evidence.timeline->catalog->ops;
  for (NameId id = 0; id < names.size(); ++id) {
    if (names[id].starts_with("aclnn") || names[id].find("@aclnn") != std::string_view::npos) return true;
  }
  return false;
}

Cures cures_for(const DeviceEvidence& evidence) {
  if (evidence.facts.profiler != profilers::torch_npu) return {};
  Cures cures = pytorch_cures(evidence);
  cures.sync_in_each_op = "unset ASCEND_LAUNCH_BLOCKING if it is set";
  if (!has_aclnn_ops(evidence)) cures.compiling = "try torch_npu.npu.set_compile_mode(jit_compile=False)";
  cures.has_torch_npu = true;
  return cures;
}

}  // namespace

const Producer& ascend() {
  static constexpr Producer producer{"NPU", cures_for, kernel_advice, missing_settings};
  return producer;
}

}  // namespace ada::capture
