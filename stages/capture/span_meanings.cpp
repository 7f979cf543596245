#include "stages/capture/span_meanings.hpp"

#include <array>
#include <utility>

#include "grammars/capture/kernel_names.hpp"
#include "grammars/capture/kernel_table.hpp"
#include "grammars/capture/timeline_names.hpp"
#include "grammars/common/quantities.hpp"

namespace ada::capture {

namespace {

constexpr std::string_view graph_replay = "aclmdlRIExecuteAsync";

std::string_view without_launching_op(std::string_view name) {
  const std::size_t prefix = name.rfind("/hcom_");
  return prefix == std::string_view::npos ? name : name.substr(prefix + 1);
}

}  // namespace

SpanLayer cann_layer(std::string_view name) {
  const std::string_view call = plain_call(name);
  if (call == "launch") return SpanLayer::launch;
  const bool is_api = call.starts_with("acl") && call != graph_replay && !name.starts_with("Runtime@");
  return is_api ? SpanLayer::runtime : SpanLayer::other;
}

HostCall cann_call(std::string_view name) {
  const std::string_view call = plain_call(name);
  const bool is_sync = call.starts_with("aclrtSynchronize");
  return {.name = name,
          .call = call,
          .category = is_sync ? "CANN sync" : "CANN",
          .traits = {.is_of_runtime = true,
                     .is_sync = is_sync,
                     .compiles = call.find("Compile") != std::string_view::npos,
                     .launches_task = call == "launch",
                     .builds_graph = call == "ModelLoad" || call.ends_with("CaptureBegin"),
                     .replays_graph = call == graph_replay},
          .layer = cann_layer(name)};
}

HostCall framework_call(std::string_view name, bool has_sequence_number, std::string_view frame) {
  const bool is_torch_npus = name.starts_with("aclnn") || name.starts_with("Hccl") ||
                             name == "empty_tensor" || name.starts_with("mstx_");
  const bool is_annotation =
      !has_sequence_number && !is_torch_npus && name.find("::") == std::string_view::npos;
  HostCall call = torch_call(is_annotation ? TorchSpan::annotation : TorchSpan::op, name, frame);
  call.traits.is_range_outside_ops = std::exchange(call.traits.is_range, false);
  return call;
}

HostCall queue_call(std::string_view name, bool is_enqueue, std::string_view frame) {
  return {name,
          name,
          is_enqueue ? "enqueue" : "dequeue",
          frame,
          {.is_enqueue = is_enqueue},
          SpanLayer::framework};
}

HostCall mstx_range(std::string_view message) { return {message, message, "mstx", {}, {.is_range = true}}; }

StreamTask stream_task(std::string_view name, std::string_view task_type, bool is_in_graph) {
  using enum SpanRole;
  // A type such as Other or STARS_COMMON may be of kernels and of other tasks, so only kernels go by it.
  if (drives_collective(name) || is_compute_task(name, task_type))
    return kernel_task(name, {.core = task_type == "Other" ? "" : task_type}, is_in_graph);
  if (name == "MODEL_EXECUTE") return {name, graph_start};
  if (name == "MODEL_WAIT_COMPLETE") return {name, graph_wait};
  return {name, name == "MEMCPY_ASYNC" ? copy : other};
}

StreamTask kernel_task(std::string_view name, TaskWork work, bool is_in_graph) {
  const bool has_type = !work.type.empty();
  work.type = has_type ? type_of_binary(work.type) : type_from_name(name);
  work.is_driver = drives_collective(name);
  return {name, SpanRole::kernel, work, has_type, {is_in_graph}};
}

KindId add_kernel_kind(const ImportTarget& target, PlaceId stream, const StreamTask& kernel,
                       std::optional<std::size_t> pipe) {
  TimelineRecords& timeline = target.timeline;
  const std::array arguments{
      Argument{data_types_argument, target.details.arguments ? kernel.work.input_types : ""},
      Argument{limiting_pipe_argument, pipe ? timeline.pipes[*pipe] : std::string_view()}};
  return timeline.add_kind(stream, kernel, timeline.catalog->add_arguments(arguments));
}

KindId add_gc_kind(TimelineRecords& timeline, std::int64_t thread) {
  const ProcessName process{.name = "Python GC"};
  return timeline.add_kind(timeline.place_of({process, thread, "", false}),
                           OtherSpan{"GC", SpanRole::gc_pause});
}

CollectiveCall collective_call(std::string_view name, std::string_view group, std::int64_t bytes,
                               bool is_in_graph) {
  return {name,   parse_collective_name(name), group, type_from_name(name),
          "HCCL", role_of(name, "HCCL"),       bytes, {is_in_graph}};
}

CollectivePart collective_part(std::string_view name, std::int64_t own_rank, std::int64_t peer,
                               std::int64_t bytes) {
  using enum PartAction;
  constexpr std::int64_t notification_bytes = 4;
  if (name == "RDMASend" && bytes > notification_bytes) return {name, posted_transfer};
  if (moves_data(name)) return {name, transfer};
  if (name == "Notify_Wait")
    return {name, wait, is_given(peer) && peer != own_rank ? static_cast<std::int32_t>(peer) : -1};
  return {name, only_signals(name) ? signal : unknown};
}

TaskRole role_of(std::string_view name, std::string_view core) {
  if (!is_communication(core)) return drives_collective(name) ? TaskRole::driver : TaskRole::computing;
  name = without_launching_op(name);
  if (name.starts_with("hcom_"))
    return name.starts_with("hcom_receive") ? TaskRole::receive : TaskRole::communication;
  return name.ends_with("AicpuKernel") || name.ends_with("AivKernel") ? TaskRole::collective_kernel
                                                                      : TaskRole::communication;
}

CollectiveName parse_collective_name(std::string_view name) {
  const auto last_digits = [](std::string_view text) {
    return text.substr(text.find_last_not_of("0123456789") + 1);
  };
  const std::string_view last = last_digits(name);
  const std::string_view before = name.substr(0, name.size() - last.size());
  const std::string_view earlier =
      before.ends_with('_') ? last_digits(before.substr(0, before.size() - 1)) : "";
  const std::string_view digits = earlier.empty() ? last : earlier;
  // Leading zeros would be lost from the name.
  const std::optional<std::int64_t> serial =
      digits.size() > 1 && digits[0] == '0' ? std::nullopt : parse_count(digits);
  if (!serial) return {name};
  const auto at = static_cast<std::size_t>(digits.data() - name.data());
  return {name.substr(0, at), *serial, name.substr(at + digits.size())};
}

CollectiveName collective_name_in_table(std::string_view name) {
  return parse_collective_name(without_launching_op(name));
}

}  // namespace ada::capture
