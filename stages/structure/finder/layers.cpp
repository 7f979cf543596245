#include "stages/structure/finder/layers.hpp"

#include <algorithm>
#include <map>
#include <optional>
#include <string>

#include "core/time/median.hpp"

namespace ada::structure {
namespace {

// This bounds the memory for the median layer.
constexpr std::int64_t most_kernels_a_layer = 2048;

// How many kernels at the start of `after` belong to the last layer, if it ends as `layer` does. The two may
// start differently, so they are also compared from each kernel that the layer runs only once.
std::int64_t rest_of_last_layer(const Sequence& sequence, KernelRange after, KernelRange layer) {
  const std::int64_t same = sequence.common_start(after, layer);
  if (same == layer.size() || layer.size() > most_kernels_a_layer) return same;
  after.to = sequence.first_in({after.from, std::min(after.to, after.from + most_kernels_a_layer)},
                               is_any(pass_end_roles | set_of(KernelRole::embedding)));
  for (Position at = layer.from + same; at < layer.to; ++at) {
    const auto is_same = [symbol = sequence[at].symbol](const Kernel& other) {
      return other.symbol == symbol;
    };
    if (sequence[at].multiplies() || sequence.count_in(layer, is_same) > 1) continue;
    const Position twin = sequence.first_in(after, is_same);
    if (layer.to - at > 1 && sequence.common_start({twin, after.to}, {at, layer.to}) == layer.to - at)
      return twin + layer.to - at - after.from;
  }
  return same;
}

// What a layer runs before its attention is what the gap before the pass and a gap within it have alike at
// their ends. Kinds of layer may take turns, so several gaps are tried.
LayerStack stack_of(const Sequence& sequence, const Attentions& attentions, AttentionRun run,
                    LayerStack::Of of, bool lists_layers) {
  const KernelRange before = attentions.gap(run.first);
  const KernelRange after = attentions.gap(run.end());
  const std::int64_t tried = std::min(run.count - 1, longest_layer_cycle);
  std::int64_t head = 0;
  std::int64_t tail = 0;
  for (std::int64_t i = 1; i <= tried; ++i)
    head = std::max(head, sequence.common_end(before, attentions.gap(run.first + i)));
  for (std::int64_t i = 1; i <= tried; ++i) {
    const KernelRange gap = attentions.gap(run.end() - i);
    tail = std::max(tail, rest_of_last_layer(sequence, after, {gap.from, std::max(gap.from, gap.to - head)}));
  }
  LayerStack stack{of, {before.to - head, after.from + tail}};
  for (std::int64_t index = run.first; lists_layers && index < run.end(); ++index) {
    const KernelRange gap = attentions.gap(index);
    const Position start = std::max(gap.from, gap.to - head);
    if (!stack.layers.empty()) stack.layers.back().to = start;
    stack.layers.push_back({start, stack.all.to});
  }
  return stack;
}

struct LayerTask {
  std::uint32_t signature;
  Family family;
  Nanos duration;
};
using LayerTasks = std::vector<LayerTask>;

// With its collectives and side streams, or only the kernels of the sequence.
LayerTasks tasks_of(const DeviceView& view, const Sequence& sequence, KernelRange layer, bool takes_all) {
  LayerTasks tasks;
  const auto add = [&](const DeviceTask& task, std::int64_t /*at*/) {
    if (std::ssize(tasks) < most_kernels_a_layer)
      tasks.push_back({task.signature, view.family_of(task), task.end - task.start});
  };
  if (takes_all) {
    view.for_each(
        {sequence[layer.from].task, layer.to < sequence.size() ? sequence[layer.to].task : view.all().to},
        add);
  } else {
    for (Position at = layer.from; at < layer.to; ++at) add(view[sequence[at].task], 0);
  }
  return tasks;
}

// The layers that run the commonest series of kernels.
std::vector<LayerTasks> like_layers(const DeviceView& view, const Sequence& sequence,
                                    const std::vector<KernelRange>& layers, bool takes_all) {
  std::map<std::vector<NameId>, std::vector<LayerTasks>> by_series;
  for (const KernelRange layer : layers) {
    LayerTasks tasks = tasks_of(view, sequence, layer, takes_all);
    std::vector<NameId> series;
    for (const LayerTask& task : tasks) series.push_back(view.type_id_of(task.signature));
    by_series[series].push_back(std::move(tasks));
  }
  return std::move(
      std::ranges::max_element(by_series, {}, [](const auto& item) { return item.second.size(); })->second);
}

// Gives the share of the layers that are like the median one.
double add_median_layer(const DeviceView& view, const Sequence& sequence,
                        const std::vector<LayerStack>& stacks, LayerStack::Of of,
                        std::vector<LayerKernel>& kernels) {
  std::vector<KernelRange> layers;
  for (const LayerStack& stack : stacks) {
    if (stack.of == of) layers.insert(layers.end(), stack.layers.begin(), stack.layers.end());
  }
  if (layers.empty()) return 0;
  // Collectives belong in it if they have a fixed place.
  constexpr double nearly_as_many = 0.75;
  std::vector<LayerTasks> alike = like_layers(view, sequence, layers, true);
  if (std::vector<LayerTasks> own = like_layers(view, sequence, layers, false);
      fraction(std::ssize(alike), std::ssize(own)) < nearly_as_many)
    alike = std::move(own);
  const LayerTasks& sample = alike[alike.size() / 2];
  for (std::size_t position = 0; position < sample.size(); ++position) {
    std::vector<Nanos> times;
    times.reserve(alike.size());
    for (const LayerTasks& layer : alike) times.push_back(layer[position].duration);
    const TaskWork work = view.index.work_of(sample[position].signature);
    kernels.push_back({of == LayerStack::Of::forward ? "forward" : "backward", std::string(work.type),
                       std::string(work.input_shapes), sample[position].family, median_of(times)});
  }
  return fraction(std::ssize(alike), std::ssize(layers));
}

// A layer stands out only if it is slow in each of the passes.
SlowLayers slow_layers_in(const DeviceView& view, const Sequence& sequence,
                          const std::vector<LayerStack>& stacks) {
  std::vector<Nanos> least;
  for (const LayerStack& stack : stacks) {
    if (stack.of != LayerStack::Of::forward || stack.layers.empty()) continue;
    least.resize(stack.layers.size(), forever);
    for (std::size_t layer = 0; layer < least.size(); ++layer) {
      Nanos time = 0;
      for (const LayerTask& task : tasks_of(view, sequence, stack.layers[layer], false))
        time += task.duration;
      least[layer] = std::min(least[layer], time);
    }
  }
  if (least.empty()) return {};
  SlowLayers slow{.usual = median_of(least)};
  for (std::size_t layer = 0; layer < least.size(); ++layer) {
    if (least[layer] - slow.usual <= slow.usual / 2) continue;
    slow.numbers.push_back(static_cast<std::int64_t>(layer));
    slow.total += least[layer];
  }
  return slow;
}

}  // namespace

std::vector<LayerStack> layer_stacks(const Layout& layout, KernelRange within, std::int64_t most_listed) {
  std::vector<LayerStack> stacks;
  if (!layout.passes || !layout.passes->has_layers) return stacks;
  const Sequence& sequence = layout.sequence;
  const std::int64_t layers = layout.passes->length;
  const bool trains = sequence.has(training_roles);
  std::int64_t sampled = 0;
  layout.for_each_run(within, [&](AttentionRun run) {
    if (run.count == layers) {
      stacks.push_back(
          stack_of(sequence, layout.attentions, run, LayerStack::Of::forward, sampled < most_listed));
      sampled += layers;
    } else if (!trains && run.count == layout.passes->extra_length) {
      stacks.push_back(stack_of(sequence, layout.attentions, run, LayerStack::Of::draft, false));
    }
  });
  if (!trains) return stacks;

  const Attentions backward(sequence, within, set_of(KernelRole::backward));
  for (std::int64_t first = 0; backward.size() % layers == 0 && first < backward.size(); first += layers)
    stacks.push_back(
        stack_of(sequence, backward, {first, layers}, LayerStack::Of::backward, first < most_listed));
  std::ranges::sort(stacks, {}, [](const LayerStack& stack) { return stack.all.from; });
  return stacks;
}

void list_layer_times(const DeviceView& view, const Layout& layout, SpillArray<LayerTime>& times) {
  if (!layout.passes) return;
  const Sequence& sequence = layout.sequence;
  // One forward pass at a time, with all that follows it, so that few stacks are in memory.
  KernelRange within;
  const auto list_until = [&](Position end) {
    within = {within.to, end};
    for (const LayerStack& stack : layer_stacks(layout, within, forever)) {
      const std::int64_t count = std::ssize(stack.layers);
      for (std::int64_t i = 0; i < count; ++i) {
        const auto [from, to] = stack.layers[static_cast<std::size_t>(i)];
        times.push_back({view[sequence[from].task].start, view[sequence[to - 1].task].end,
                         stack.of == LayerStack::Of::backward ? count - 1 - i : i});
      }
    }
  };
  layout.for_each_run({0, sequence.size()}, [&](AttentionRun run) {
    if (run.count == layout.passes->length) list_until(layout.attentions[run.first].at);
  });
  list_until(sequence.size());
}

void describe_layers(const DeviceView& view, const Layout& layout, const std::vector<LayerStack>& stacks,
                     Structure& structure) {
  structure.like_layers =
      add_median_layer(view, layout.sequence, stacks, LayerStack::Of::forward, structure.layer);
  add_median_layer(view, layout.sequence, stacks, LayerStack::Of::backward, structure.layer);
  structure.slow_layers = slow_layers_in(view, layout.sequence, stacks);
}

}  // namespace ada::structure
