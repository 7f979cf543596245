#include "stages/structure/finder/model_finder.hpp"

#include <algorithm>
#include <array>
#include <functional>
#include <string>

#include "stages/structure/finder/layers.hpp"
#include "stages/structure/operands.hpp"

namespace ada::structure {

ModelFinder::ModelFinder(const TaskIndex& index, const TaskList& tasks, const Setup& setup,
                         const Budget& budget)
    : structure(std::make_shared<Structure>(budget)), view_(index, tasks), costs_(view_, setup.card) {
  const Layout layout = layout_of(view_, setup.ranges, setup.iteration_at, budget);
  structure->device = std::to_string(view_.device());
  structure->basis = layout.basis;
  for (std::uint32_t signature = 0; signature < index.signatures.size(); ++signature)
    structure->has_shapes |= has_shapes(index.work_of(signature));
  structure->peak_tflops = costs_.peak_tflops();
  if (layout.passes && layout.passes->has_layers) structure->layers = layout.passes->length;
  const bool keeps_all = !setup.choice.numbers;
  for (std::int64_t i = 0; keeps_all && i < layout.starts.size(); ++i)
    structure->partial += layout.starts[i].extent == IterationStart::Extent::partial ? 1 : 0;

  const LongList<MeasuredIteration> iterations = measure_iterations(view_, layout);
  for (std::int64_t i = 0; i < iterations.size(); ++i) {
    const Iteration iteration = iterations[i].figures;
    if (setup.choice.keeps(iteration)) structure->iterations.push_back(iteration);
    const std::optional<StepRange>& chosen = setup.choice.numbers;
    if (i == 0 || i + 1 == iterations.size() ||
        (chosen && (iteration.number == chosen->first || iteration.number == chosen->last)))
      outer_iterations[iteration.number] = {iteration.start, iteration.end()};
  }
  add_kinds(layout, iterations, setup.choice);
  if (setup.lists_layers) list_layer_times(view_, layout, structure->layer_times);
  if (layout.basis == Basis::none)
    describe_layers(view_, layout, layer_stacks(layout, {0, layout.sequence.size()}), *structure);
}

void ModelFinder::add_kinds(const Layout& layout, const LongList<MeasuredIteration>& iterations,
                            const IterationChoice& choice) {
  std::vector<LayerStack> leading_stacks;
  Nanos leading_total = -1;
  for (const Kind kind : {Kind::decode, Kind::prefill, Kind::mixed, Kind::unknown}) {
    auto [summary, tasks] = summarise(view_, iterations, kind, choice, layout.sequence.budget);
    if (summary.count == 0) continue;
    const KernelRange within = layout.kernels_of(tasks);
    std::vector<LayerStack> stacks = layer_stacks(layout, within);
    summary.parts = parts_of(view_, layout, stacks, within);
    summary.passes = std::ranges::count(stacks, LayerStack::Of::forward, &LayerStack::of);
    summary.work = costs_.work_in(tasks);
    if (summary.total > leading_total) leading_stacks = std::move(stacks);
    leading_total = std::max(leading_total, summary.total);
    structure->kinds.push_back(std::move(summary));
  }
  std::ranges::stable_sort(structure->kinds, std::greater<>(), &KindSummary::total);
  describe_layers(view_, layout, leading_stacks, *structure);
}

void ModelFinder::add_totals(const Filter& filter) {
  const Catalog& catalog = *view_.index.catalog;
  const bool needs_step = filter.options().steps &&
                          view_.index.steps.origin != StepIndex::Origin::iterations &&
                          view_.index.contents.steps;
  std::vector<Durations> calls(view_.signatures.size());
  std::array<Durations, family_names.size()> families;
  view_.for_each(view_.all(), [&](const DeviceTask& task, std::int64_t /*at*/) {
    const ada::Kind& kind = catalog.kinds()[task.kind];
    const Row row{.start = task.start,
                  .end = task.end,
                  .event = kind.event,
                  .op = kind.op,
                  .owner = kind.owner,
                  .place = task.place};
    if (!filter.keeps(row) || (needs_step && catalog.places[task.place].step == no_step)) return;
    families[static_cast<std::size_t>(view_.family_of(task))].add(filter.clipped(row).duration());
    if (!view_.computes(task)) return;
    calls[task.signature].add(row.duration());  // whole, as its work is
  });

  structure->efficiency = costs_.efficiency(calls);
  for (std::size_t family = 0; family < families.size(); ++family) {
    if (families[family].count > 0)
      structure->families.push_back({family_names[family], families[family].count, families[family].total});
  }
  std::ranges::stable_sort(structure->families, std::greater<>(), &PartTime::total);
}

}  // namespace ada::structure
