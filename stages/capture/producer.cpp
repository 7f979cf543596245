#include "stages/capture/producer.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <string>

#include "core/text/text.hpp"
#include "stages/advice/evidence.hpp"
#include "stages/capture/capture_info.hpp"

namespace ada::capture {
namespace {

// A proposal for the kernels that pass the test, whose text names the largest shape.
Proposal kernels_that(std::string key, std::string_view subject, bool (*is_meant)(const TaskWork&),
                      const DeviceEvidence& evidence) {
  Proposal proposal{std::move(key), evidence.ledger.unclaimed([&](const LedgerEntry& entry) {
                      return entry.part == TimePart::computing &&
                             entry.signature != TaskIndex::no_signature &&
                             is_meant(evidence.index.work_of(entry.signature));
                    })};
  const Claim& claim = proposal.claim;
  if (claim.time == 0) return proposal;
  const LedgerEntry& largest = *claim.entries.front();
  const TaskWork work = evidence.index.work_of(largest.signature);
  Nanos own = 0;
  for (const LedgerEntry* entry : claim.entries)
    own += entry->signature == largest.signature ? entry->sum.time : 0;
  const TextUnit unit = evidence.unit_of(claim);
  const std::string kernel = kernel_text(work.type, largest.has_other_shapes ? "" : work.input_shapes);
  proposal.text =
      fmt::format("{} take {}. {}", subject, unit.time_with_suffix(claim.time),
                  own == claim.time ? fmt::format("All of it is {}.", kernel)
                                    : fmt::format("The largest is {}, at {}.", kernel, unit.time(own)));
  return proposal;
}

// Many ops run there whatever their types are, so only a wide type is a reason to change one.
std::vector<Proposal> ai_cpu_kernels(const DeviceEvidence& evidence) {
  Proposal proposal = kernels_that(
      "ai_cpu", "Kernels on the slow AI CPU", [](const TaskWork& work) { return work.core == "AI_CPU"; },
      evidence);
  if (proposal.claim.time == 0) return {};
  const TaskWork worst = evidence.index.work_of(proposal.claim.entries.front()->signature);
  const std::string_view first_type = worst.input_types.substr(0, worst.input_types.find(';'));
  if (first_type.ends_with("INT64"))
    proposal.action =
        fmt::format("Give {} int32 instead of int64, for which the AI Core has few kernels", worst.type);
  if (first_type.ends_with("DOUBLE"))
    proposal.action =
        fmt::format("Give {} float32 instead of float64, for which the AI Core has no kernels", worst.type);
  if (!proposal.action.empty()) proposal.saving = proposal.claim.by().front().time;
  return {std::move(proposal)};
}

// A cast is often meant, as of the logits to FP32, and an op may transform its operands whatever is set. So
// the fact stands alone.
std::vector<Proposal> conversions(const DeviceEvidence& evidence) {
  return {kernels_that(
      "conversions", "Type and format conversions",
      [](const TaskWork& work) { return work.type == "TransData" || work.type == "Cast"; }, evidence)};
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

Recommendations recommendations_for(const DeviceEvidence& evidence) {
  if (evidence.facts.profiler != profilers::torch_npu) return {};
  Recommendations all = pytorch_recommendations();
  all.sync_in_each_op = "Unset ASCEND_LAUNCH_BLOCKING if it is set";
  if (!has_aclnn_ops(evidence)) all.compiling = "Call torch_npu.npu.set_compile_mode(jit_compile=False)";
  // The profiler records the queue with the ops.
  if (evidence.timeline != nullptr && evidence.timeline->contents.ops && !evidence.timeline->contents.queue)
    all.launch_setting = "Turn on torch_npu's task queue, which is off: TASK_QUEUE_ENABLE=1";
  all.names_fused_ops = true;
  return all;
}

}  // namespace

const Producer& ascend() {
  static constexpr Producer producer{"NPU",          "hcom_",     recommendations_for,
                                     ai_cpu_kernels, conversions, missing_settings};
  return producer;
}

}  // namespace ada::capture
