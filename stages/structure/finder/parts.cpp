#include <algorithm>
#include <array>
#include <functional>
#include <map>

#include "core/time/durations.hpp"
#include "stages/structure/finder/layers.hpp"
#include "stages/structure/order/cuts.hpp"

namespace ada::structure {
namespace {

constexpr std::string_view unnamed_part = "other";

constexpr auto stack_names = std::to_array<std::string_view>({"layers", "layers, backward", "second model"});

class PartSums {
 public:
  PartSums(const DeviceView& view, const Sequence& sequence) : view_(view), sequence_(sequence) {}

  template <class Namer>
  void add_each(KernelRange range, Namer part_of) {
    for (Position at = range.from; at < range.to; ++at) {
      const Kernel kernel = sequence_[at];
      const DeviceTask task = view_[kernel.task];
      if (view_.computes(task)) sums_[part_of(kernel)].add(task.end - task.start);
    }
  }
  void add(KernelRange range, std::string_view part) {
    add_each(range, [part](const Kernel& /*kernel*/) { return part; });
  }

  // The kernels between two stacks of layers; either may be null at an iteration's edge.
  void add_between(KernelRange rest, const LayerStack* before, const LayerStack* after) {
    const auto is = [](const LayerStack* stack, LayerStack::Of of) {
      return stack != nullptr && stack->of == of;
    };
    const auto has = [&](KernelRole role) {
      return sequence_.first_in(rest, is_any(set_of(role))) < rest.to;
    };
    if (rest.size() <= 0) return;
    if (is(after, LayerStack::Of::forward) || is(after, LayerStack::Of::draft)) {
      const PassBoundary boundary = boundary_in(sequence_, rest);
      const Position start = boundary.has_embedding ? boundary.latest : rest.to;
      add({start, rest.to}, is(after, LayerStack::Of::draft) ? "second model" : "embedding");
      rest.to = start;
    }
    if (sequence_.has(training_roles) && (has(KernelRole::optimizer) || has(KernelRole::update)) &&
        !is(after, LayerStack::Of::backward)) {
      const KernelRange step = sequence_.after_last(rest, [](const Kernel& kernel) {
        return kernel.role == KernelRole::backward || kernel.family == Family::matmul;
      });
      add(step, "optimizer");
      rest.to = step.from;
    }
    if (is(before, LayerStack::Of::draft)) {
      add(rest, "second model");
    } else if (is(before, LayerStack::Of::forward)) {
      const std::string_view in_inference = has(KernelRole::sampling) ? "sampling" : unnamed_part;
      add_head(rest, sequence_.has(training_roles) || has(KernelRole::loss) ? "loss" : in_inference);
    } else {
      const Position gradient = sequence_.last_in(rest, is_any(set_of(KernelRole::backward)));
      const bool is_of_embedding = gradient < rest.to && sequence_[gradient].family == Family::move &&
                                   sequence_.count_in(rest, is_matmul) == 0;
      add(rest, is_of_embedding ? "embedding" : unnamed_part);
    }
  }

  [[nodiscard]] std::vector<PartTime> longest_first() const {
    std::vector<PartTime> parts;
    parts.reserve(sums_.size());
    for (const auto& [name, durations] : sums_) parts.push_back({name, durations.count, durations.total});
    std::ranges::stable_sort(parts, std::greater<>(), &PartTime::total);
    return parts;
  }

 private:
  // After the last layer come a norm and the LM head, and then what takes its logits.
  void add_head(KernelRange rest, std::string_view after_logits) {
    const Position head = sequence_.first_in(rest, is_matmul);
    add({rest.from, head}, head < rest.to ? "LM head" : unnamed_part);
    add_each({head, rest.to}, [after_logits](const Kernel& kernel) {
      return kernel.multiplies() || kernel.family == Family::norm ? "LM head" : after_logits;
    });
  }

  const DeviceView& view_;
  const Sequence& sequence_;
  std::map<std::string_view, Durations> sums_;
};

}  // namespace

std::vector<PartTime> parts_of(const DeviceView& view, const Layout& layout,
                               const std::vector<LayerStack>& stacks, KernelRange within) {
  // Without its layers, a backward pass could not be told from the head and the loss.
  const bool lacks_backward = layout.sequence.has(set_of(KernelRole::backward)) &&
                              std::ranges::count(stacks, LayerStack::Of::backward, &LayerStack::of) == 0;
  if (stacks.empty() || lacks_backward) return {};
  PartSums sums(view, layout.sequence);
  const LayerStack* before = nullptr;
  for (const LayerStack& stack : stacks) {
    const Position start = std::clamp(stack.all.from, within.from, within.to);
    const Position end = std::clamp(stack.all.to, start, within.to);
    sums.add_between({within.from, start}, before, &stack);
    sums.add({start, end}, stack_names[static_cast<std::size_t>(stack.of)]);
    within.from = end;
    before = &stack;
  }
  sums.add_between(within, before, nullptr);
  return sums.longest_first();
}

}  // namespace ada::structure
