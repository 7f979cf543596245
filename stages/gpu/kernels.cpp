#include "stages/gpu/kernels.hpp"

#include <boost/algorithm/string/predicate.hpp>
#include <boost/unordered/unordered_flat_map.hpp>

#include <algorithm>
#include <map>
#include <string>
#include <tuple>

#include "grammars/gpu/matmul_operands.hpp"
#include "grammars/gpu/names.hpp"
#include "stages/model/find_or_add.hpp"
#include "stages/structure/families.hpp"

namespace ada::gpu {
namespace {

using chrome_trace::RawKind;
using chrome_trace::RawTrace;

constexpr KindId no_op = ~KindId{0};

// A kind of kernel, with what is known of it only at the end of the trace.
struct Variant {
  KindId kernel;
  KindId op;
  LaunchTraits launch;
};

// Many libraries launch everything through one template, such as cutlass::device_kernel. If a template
// argument tells what it really does, that argument stays in the type.
std::string descriptive_type(std::string_view signature) {
  using structure::Family;
  std::string type = kernel_type(signature);
  const Family family = structure::family_of(type);
  if (family != Family::other && !type.starts_with("cutlass::") && !type.ends_with("::reduce_kernel"))
    return type;
  for (const std::string_view name : template_names(signature)) {
    const auto [inner, role] = structure::class_of(name);
    if (role == structure::KernelRole::sampling || (inner == Family::attention && family != inner) ||
        (family == Family::other && (inner == Family::matmul || inner == Family::norm)))
      return type.append("<").append(name).append(">");
    if (inner == Family::matmul) break;
  }
  return type;
}

KindId add_collective(const Variant& variant, const RawTrace& trace, TimelineRecords& timeline) {
  const RawKind& raw = trace.kinds[variant.kernel];
  const std::string_view named = trace.texts[raw.texts[detail::collective]];
  const std::string name = named.empty() ? kernel_type(trace.texts[raw.name]) : std::string(named);
  const std::string_view group = trace.texts[raw.texts[detail::group]];
  return timeline.add_kind(
      timeline.group_thread(static_cast<int>(raw.numbers[detail::device]), group),
      CollectiveCall{.name = name,
                     .group = group,
                     .type = name,
                     .core = "COMMUNICATION",
                     .role = boost::iequals(name, "recv") ? TaskRole::receive : TaskRole::communication,
                     .bytes = raw.numbers[detail::bytes],
                     .launch = variant.launch},
      timeline.kinds[variant.kernel].arguments);
}

KindId add_variant(const Variant& variant, const std::string& type, const RawTrace& trace,
                   TimelineRecords& timeline) {
  const std::string_view name = trace.texts[trace.kinds[variant.kernel].name];
  if (structure::family_of(type) == structure::Family::communication)
    return add_collective(variant, trace, timeline);
  MatmulOperands operands;
  if (variant.op != no_op) {
    const RawKind& op = trace.kinds[variant.op];
    operands = matmul_operands(trace.texts[op.name], trace.texts[op.texts[detail::dims]],
                               trace.texts[op.texts[detail::types]])
                   .value_or(operands);
  }
  return timeline.add_kind(timeline.facts[variant.kernel].thread,
                           StreamTask{.name = name,
                                      .role = SpanRole::kernel,
                                      .work = {.type = type,
                                               .input_shapes = operands.input_shapes,
                                               .input_types = operands.input_types,
                                               .output_shapes = operands.output_shapes,
                                               .output_types = operands.output_types},
                                      .has_type = true,
                                      .launch = variant.launch},
                           timeline.kinds[variant.kernel].arguments);
}

}  // namespace

void PendingKernels::add_call(Nanos start, std::int64_t correlation, KindId kind, bool replays_graph) {
  host_spans_.add({start, correlation, kind, false});
  first_call_ = std::min(first_call_.value_or(correlation), correlation);
  if (replays_graph) replays_.push_back(correlation);
}

// A launch belongs to the op around it. Its "External id" is no help, as some traces repeat the correlation
// there.
void PendingKernels::find_matmul_launches(const TimelineRecords& timeline) {
  host_spans_.finish();
  std::map<PlaceId, HostSpan> last_ops;  // by thread
  for (auto span = host_spans_.cursor(); span; span.advance()) {
    const PlaceId thread = timeline.facts[span->kind].thread;
    if (span->is_op) {
      last_ops.insert_or_assign(thread, *span);
    } else if (const auto op = last_ops.find(thread);
               op != last_ops.end() && span->start < op->second.value) {
      matmul_launches_.add({span->value, op->second.start, op->second.kind});
    }
  }
  matmul_launches_.finish();
}

void PendingKernels::release(const RawTrace& trace, TimelineRecords& timeline) {
  kernels_.finish();
  find_matmul_launches(timeline);
  std::map<NameId, std::string> types;  // by signature
  std::ranges::sort(replays_);
  boost::unordered_flat_map<std::tuple<KindId, KindId, bool, bool>, KindId> kinds;
  const auto add = [&](const Kernel& kernel, KindId op) {
    // Calls are numbered in the order in which they were made.
    const bool predates_profile = first_call_ && kernel.launch >= 0 && kernel.launch < *first_call_;
    const bool is_replayed = std::ranges::binary_search(replays_, kernel.launch);
    const KindId kind = find_or_add(kinds, {kernel.kind, op, predates_profile, is_replayed}, [&] {
      const NameId name = trace.kinds[kernel.kind].name;
      const std::string& type = find_or_add(types, name, [&] { return descriptive_type(trace.texts[name]); });
      return add_variant({kernel.kind, op, {false, predates_profile, is_replayed}}, type, trace, timeline);
    });
    timeline.add_span(kernel.start, kernel.end, kind);
    if (kernel.launch >= 0)
      timeline.launches.targets.add(
          {static_cast<std::uint64_t>(kernel.launch), kernel.start, timeline.facts[kind].thread});
  };

  // An op may also launch kernels that prepare or sum up. Only its longest kernel gets its shapes.
  std::map<PlaceId, std::pair<MatmulLaunch, Kernel>> longest;  // of each thread's latest op
  auto launch = matmul_launches_.cursor();
  for (auto kernel = kernels_.cursor(); kernel; kernel.advance()) {
    while (launch && launch->correlation < kernel->launch) launch.advance();
    if (!launch || launch->correlation != kernel->launch) {
      add(*kernel, no_op);
      continue;
    }
    const auto [entry, is_first] = longest.try_emplace(timeline.facts[launch->op].thread, *launch, *kernel);
    if (is_first) continue;
    auto& [held_launch, held] = entry->second;
    if (held_launch.op_start != launch->op_start) {
      add(held, held_launch.op);
      entry->second = {*launch, *kernel};
    } else {
      add(kernel->end - kernel->start > held.end - held.start ? std::exchange(held, *kernel) : *kernel,
          no_op);
    }
  }
  for (const auto& [thread, held] : longest) add(held.second, held.first.op);
}

}  // namespace ada::gpu
