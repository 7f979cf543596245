#include "stages/capture/producer.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <map>

#include "core/text/text.hpp"
#include "grammars/capture/timeline_names.hpp"
#include "stages/advice/evidence.hpp"
#include "stages/capture/capture_info.hpp"
#include "stages/capture/missing_settings.hpp"

namespace ada::capture {
namespace {

// Of the groups of kernels that pass the test: all together, and the op type that takes longest.
template <class Test>
std::pair<Durations, std::string_view> kernels_that(const DeviceEvidence& evidence, Test test) {
  const Catalog& catalog = *evidence.index.catalog;
  Durations all;
  std::map<std::string_view, Nanos> by_type{{"", 0}};
  for (std::size_t i = 0; i < evidence.index.groups.size(); ++i) {
    const Kind& kind = evidence.index.groups[i].kind;
    if (!test(catalog.ops[kind.owner], catalog.events()[kind.event])) continue;
    all.merge(evidence.summary.groups[i]);
    by_type[catalog.ops[kind.owner]] += evidence.summary.groups[i].total;
  }
  return {all, std::ranges::max_element(by_type, {}, [](const auto& item) { return item.second; })->first};
}

Advice ai_cpu_advice(const DeviceEvidence& evidence) {
  const auto [all, longest] = kernels_that(evidence, [](std::string_view type, std::string_view core) {
    return core == "AI_CPU" && !drives_collective(type);
  });
  return {"ai_cpu", all.total,
          fmt::format("{} on the slow AI CPU take {}, {} the most: use data types that the AI Core has, such "
                      "as int32 and float32 for int64 and float64",
                      counted(all.count, "kernel"), duration_text(all.total), longest)};
}

Advice conversion_advice(const DeviceEvidence& evidence) {
  const auto [all, longest] = kernels_that(evidence, [](std::string_view type, std::string_view /*core*/) {
    return type == "TransData" || type == "Cast";
  });
  return {"conversions", all.total,
          fmt::format("{} only convert data (TransData, Cast), and take {}: {}", counted(all.count, "kernel"),
                      duration_text(all.total),
                      longest == "Cast" ? "keep tensors in one data type"
                                        : "try torch_npu.npu.config.allow_internal_format = False")};
}

std::vector<Advice> kernel_advice(const DeviceEvidence& evidence) {
  return {ai_cpu_advice(evidence), conversion_advice(evidence)};
}

Cures cures_for(const DeviceEvidence& evidence) {
  return {.sync_after_each_launch = "unset ASCEND_LAUNCH_BLOCKING, or take the sync out of the loop",
          .reading_back = "read values back less often, and copy with non_blocking=True",
          .data_loader = "raise num_workers, and set pin_memory=True",
          .compiling = "try torch_npu.npu.set_compile_mode(jit_compile=False)",
          .garbage_collection = "try gc.freeze() after setup, or a higher gc.set_threshold()",
          .python_tracing = "profile once without with_stack and with_modules to see how much is real",
          .has_torch_npu = evidence.facts.profiler == profilers::torch_npu};
}

}  // namespace

const Producer& ascend() {
  static constexpr Producer producer{"NPU", cures_for, kernel_advice, missing_settings};
  return producer;
}

}  // namespace ada::capture
