#include "stages/structure/finder/layers.hpp"

#include <algorithm>
#include <map>
#include <optional>
#include <string>

namespace ada::structure {
namespace {

// These two bound the memory for the median layer.
constexpr std::int64_t most_sampled_layers = 256;
constexpr std::int64_t most_kernels_a_layer = 2048;

// What a layer runs before its attention is what the gap before the pass and a gap within it have alike at
// their ends. Kinds of layer may take turns, so several gaps are tried.
LayerStack stack_of(const Sequence& sequence, const Attentions& attentions, Run run, LayerStack::Of of,
                    bool lists_layers) {
  const Stretch before = attentions.gap(run.first);
  const Stretch after = attentions.gap(run.end());
  const std::int64_t tried = std::min(run.count - 1, RunLengths::many_layers);
  std::int64_t head = 0;
  std::int64_t tail = 0;
  for (std::int64_t i = 1; i <= tried; ++i)
    head = std::max(head, sequence.common_end(before, attentions.gap(run.first + i)));
  for (std::int64_t i = 1; i <= tried; ++i) {
    const Stretch gap = attentions.gap(run.end() - i);
    tail = std::max(tail, std::min(sequence.common_start(after, gap), gap.size() - head));
  }
  LayerStack stack{of, {before.to - head, after.from + tail}};
  for (std::int64_t index = run.first; lists_layers && index < run.end(); ++index) {
    const Stretch gap = attentions.gap(index);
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
LayerTasks tasks_of(const DeviceView& view, const Sequence& sequence, Stretch layer, bool takes_all) {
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

Nanos median_of(std::vector<Nanos> times) {
  const auto middle = times.begin() + std::ssize(times) / 2;
  std::nth_element(times.begin(), middle, times.end());
  return *middle;
}

// The layers that run the commonest series of kernels.
std::vector<LayerTasks> like_layers(const DeviceView& view, const Sequence& sequence,
                                    const std::vector<Stretch>& layers, bool takes_all) {
  std::map<std::vector<NameId>, std::vector<LayerTasks>> by_series;
  for (const Stretch layer : layers) {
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
  std::vector<Stretch> layers;
  for (const LayerStack& stack : stacks) {
    if (stack.of == of) layers.insert(layers.end(), stack.layers.begin(), stack.layers.end());
  }
  if (layers.empty()) return 0;
  // Collectives belong in it if they have a fixed place.
  std::vector<LayerTasks> alike = like_layers(view, sequence, layers, true);
  if (std::vector<LayerTasks> own = like_layers(view, sequence, layers, false);
      4 * alike.size() < 3 * own.size())
    alike = std::move(own);
  const LayerTasks& sample = alike[alike.size() / 2];
  for (std::size_t position = 0; position < sample.size(); ++position) {
    std::vector<Nanos> times;
    times.reserve(alike.size());
    for (const LayerTasks& layer : alike) times.push_back(layer[position].duration);
    const TaskWork work = view.index.work_of(sample[position].signature);
    kernels.push_back({of == LayerStack::Of::forward ? "forward" : "backward", std::string(work.type),
                       std::string(work.input_shapes), sample[position].family, median_of(std::move(times))});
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

std::vector<LayerStack> layer_stacks(const Outline& outline, Stretch within) {
  std::vector<LayerStack> stacks;
  if (!outline.passes || !outline.passes->layers) return stacks;
  const Sequence& sequence = outline.sequence;
  const std::int64_t layers = outline.passes->lengths.layers;
  const bool trains = sequence.has(of_training);
  std::int64_t sampled = 0;
  outline.for_each_run(within, [&](Run run) {
    if (run.count == layers) {
      stacks.push_back(stack_of(sequence, outline.attentions, run, LayerStack::Of::forward,
                                sampled < most_sampled_layers));
      sampled += layers;
    } else if (!trains && run.count == outline.passes->lengths.others) {
      stacks.push_back(stack_of(sequence, outline.attentions, run, LayerStack::Of::draft, false));
    }
  });
  if (!trains) return stacks;

  const Attentions backward(sequence, within, Attentions::Of::backward);
  for (std::int64_t first = 0; backward.size() % layers == 0 && first < backward.size(); first += layers)
    stacks.push_back(
        stack_of(sequence, backward, {first, layers}, LayerStack::Of::backward, first < most_sampled_layers));
  std::ranges::sort(stacks, {}, [](const LayerStack& stack) { return stack.all.from; });
  return stacks;
}

void describe_layers(const DeviceView& view, const Outline& outline, const std::vector<LayerStack>& stacks,
                     Structure& structure) {
  structure.like_layers =
      add_median_layer(view, outline.sequence, stacks, LayerStack::Of::forward, structure.layer);
  add_median_layer(view, outline.sequence, stacks, LayerStack::Of::backward, structure.layer);
  structure.slow_layers = slow_layers_in(view, outline.sequence, stacks);
}

}  // namespace ada::structure
