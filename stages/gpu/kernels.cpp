#include "stages/gpu/kernels.hpp"

#include <boost/algorithm/string/predicate.hpp>
#include <boost/unordered/unordered_flat_map.hpp>

#include <algorithm>
#include <tuple>

#include "grammars/gpu/matmul_operands.hpp"
#include "grammars/gpu/names.hpp"

namespace ada::gpu {
namespace {

using chrome_trace::RawKind;
using chrome_trace::RawTrace;

constexpr KindId no_op = ~KindId{0};

// A kernel as it turns out to be.
struct Variant {
  KindId kernel;
  KindId op;
  bool predates_profile;
  bool is_replayed;
};

KindId add_collective(const Variant& variant, const RawTrace& trace, TimelineRecords& timeline) {
  const RawKind& raw = trace.kinds[variant.kernel];
  const std::string_view named = trace.texts[raw.texts[detail::collective]];
  const std::string name = named.empty() ? kernel_type(trace.texts[raw.name]) : std::string(named);
  return timeline.add_kind(
      timeline.group_thread(static_cast<int>(raw.numbers[detail::device]),
                            trace.texts[raw.texts[detail::group]]),
      CollectiveCall{.name = name,
                     .type = name,
                     .core = "COMMUNICATION",
                     .role = boost::iequals(name, "recv") ? TaskRole::receive : TaskRole::communication,
                     .bytes = raw.numbers[detail::bytes],
                     .predates_profile = variant.predates_profile,
                     .is_replayed = variant.is_replayed,
                     .has_serial_number = false},
      timeline.kinds[variant.kernel].arguments);
}

KindId add_variant(const Variant& variant, const RawTrace& trace, TimelineRecords& timeline) {
  const std::string_view name = trace.texts[trace.kinds[variant.kernel].name];
  if (is_collective_kernel(name)) return add_collective(variant, trace, timeline);
  MatmulOperands operands;
  if (variant.op != no_op) {
    const RawKind& op = trace.kinds[variant.op];
    operands = matmul_operands(trace.texts[op.name], trace.texts[op.texts[detail::dims]],
                               trace.texts[op.texts[detail::types]])
                   .value_or(operands);
  }
  const std::string type = kernel_type(name);
  return timeline.add_kind(timeline.facts[variant.kernel].thread,
                           StreamTask{.name = name,
                                      .role = StreamTask::Role::kernel,
                                      .work = {.type = type,
                                               .input_shapes = operands.input_shapes,
                                               .input_types = operands.input_types,
                                               .output_shapes = operands.output_shapes,
                                               .output_types = operands.output_types},
                                      .has_type = true,
                                      .predates_profile = variant.predates_profile,
                                      .is_replayed = variant.is_replayed},
                           timeline.kinds[variant.kernel].arguments);
}

}  // namespace

void HeldKernels::add_call(std::int64_t correlation, bool replays_graph) {
  first_call_ = std::min(first_call_.value_or(correlation), correlation);
  if (replays_graph) replays_.push_back(correlation);
}

void HeldKernels::release(const RawTrace& trace, TimelineRecords& timeline) {
  kernels_.finish();
  matmuls_.finish();
  std::ranges::sort(replays_);
  boost::unordered_flat_map<std::tuple<KindId, KindId, bool, bool>, KindId> kinds;
  const auto add = [&](const Kernel& kernel, KindId op) {
    // Calls are numbered in the order in which they were made.
    const Variant variant{kernel.kind, op, first_call_ && kernel.launch >= 0 && kernel.launch < *first_call_,
                          std::ranges::binary_search(replays_, kernel.launch)};
    const auto [kind, is_new] =
        kinds.try_emplace({variant.kernel, variant.op, variant.predates_profile, variant.is_replayed});
    if (is_new) kind->second = add_variant(variant, trace, timeline);
    timeline.add_span(kernel.start, kernel.end, kind->second);
    if (kernel.launch >= 0)
      timeline.launches.targets.add(
          {static_cast<std::uint64_t>(kernel.launch), kernel.start, timeline.facts[kind->second].thread});
  };

  auto matmul = matmuls_.cursor();
  for (auto next = kernels_.cursor(); next;) {
    Kernel longest = *next;
    next.advance();
    while (matmul && matmul->id < longest.op) matmul.advance();
    const bool is_of_matmul = matmul && matmul->id == longest.op;
    // An op may also launch kernels that prepare or sum up. Its operations are done once, by the longest.
    for (; is_of_matmul && next && next->op == longest.op; next.advance())
      add(next->end - next->start > longest.end - longest.start ? std::exchange(longest, *next) : *next,
          no_op);
    add(longest, is_of_matmul ? matmul->kind : no_op);
  }
}

}  // namespace ada::gpu
