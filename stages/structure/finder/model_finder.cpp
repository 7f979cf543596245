#include "stages/structure/finder/model_finder.hpp"

#include <algorithm>
#include <array>
#include <functional>
#include <string>
#include <utility>

#include "stages/structure/finder/layers.hpp"
#include "stages/structure/operands.hpp"

namespace ada::structure {
namespace {

// With its time. Nothing if none of the tasks is the device's.
std::optional<Iteration> iteration_of(const DeviceView& view, TaskRange tasks, bool lasts_until_next) {
  while (tasks.from < tasks.to && !view.counts(view[tasks.from].place)) ++tasks.from;
  if (tasks.from >= tasks.to) return std::nullopt;
  Iteration iteration{.start = view[tasks.from].start};
  Nanos end = 0;
  // Otherwise the tasks have nothing more to tell, and reading them is slow.
  if (!lasts_until_next || view.has_replays()) {
    view.for_each(tasks, [&](const DeviceTask& task, std::int64_t /*at*/) {
      end = std::max(end, task.end);
      iteration.is_replayed |= task.is_replayed;
    });
  }
  iteration.duration = (lasts_until_next ? view[tasks.to].start : end) - iteration.start;
  return iteration;
}

}  // namespace

ModelFinder::ModelFinder(const TaskIndex& index, const TaskList& tasks, Setup setup, const Budget& budget)
    : structure(std::make_shared<Structure>(budget)),
      setup_(std::move(setup)),
      budget_(budget),
      view_(index, tasks),
      costs_(view_, setup_.card),
      calls_(view_.signatures.size()) {
  structure->device = std::to_string(view_.device());
  for (std::uint32_t signature = 0; signature < index.signatures.size() && !structure->has_shapes;
       ++signature)
    structure->has_shapes = has_shapes(index.work_of(signature));
  structure->peak_tflops = costs_.peak_tflops();
}

void ModelFinder::find_iterations() {
  const Layout& layout = layout_.emplace(layout_of(view_, setup_.ranges, setup_.iteration_at, budget_));
  structure->basis = layout.basis;
  if (layout.passes && layout.passes->has_layers) structure->layers = layout.passes->length;
  list_iterations(layout);
  if (setup_.lists_layers) list_layer_times(view_, layout, structure->layer_times);
  if (layout.basis == Basis::none)
    describe_layers(view_, layout, layer_stacks(layout, {0, layout.sequence.size()}), *structure);
}

void ModelFinder::list_iterations(const Layout& layout) {
  const IterationStarts& starts = layout.starts;
  const std::optional<StepRange>& chosen = setup_.numbers;
  std::optional<Iteration> last;
  for (std::int64_t i = 0, whole = 0; i < starts.size(); ++i) {
    const IterationStart start = starts[i];
    if (start.extent == Extent::partial && !chosen) ++structure->partial;
    if (start.extent != Extent::whole) continue;
    const TaskRange tasks{start.task, i + 1 == starts.size() ? view_.all().to : starts[i + 1].task};
    const bool lasts_until_next =
        i + 1 < starts.size() && !start.ends_with_its_tasks && starts[i + 1].extent != Extent::none;
    std::optional<Iteration> found = iteration_of(view_, tasks, lasts_until_next);
    if (!found) continue;
    Iteration& iteration = *found;
    ++whole;
    iteration.number = start.number == no_step ? whole : start.number;
    iteration.tokens = start.tokens;
    iteration.kind = start.kind;
    const Nanos end = iteration.end();
    describe_batch(view_, layout, tasks, iteration);

    if ((!chosen || chosen->holds(iteration.number)) && iteration.start >= setup_.window.from &&
        end <= setup_.window.to)
      structure->iterations->push_back(iteration);
    if (!last || (chosen && (iteration.number == chosen->first || iteration.number == chosen->last)))
      outer_iterations[iteration.number] = {iteration.start, end};
    last = iteration;
  }
  if (last) outer_iterations[last->number] = {last->start, last->end()};
}

std::vector<IterationContents> ModelFinder::describe(const std::vector<Iteration>& medians) {
  const Layout layout = std::exchange(layout_, std::nullopt).value();
  std::vector<IterationContents> contents;
  for (const Iteration& median : medians) {
    const TaskRange tasks = view_.during(median.start, median.end());
    const KernelRange within = layout.kernels_of(tasks);
    const std::vector<LayerStack> stacks = layer_stacks(layout, within);
    if (contents.empty()) {
      structure->layer_kind = median.kind;
      describe_layers(view_, layout, stacks, *structure);
    }
    contents.push_back({parts_of(view_, layout, stacks, within),
                        std::ranges::count(stacks, LayerStack::Of::forward, &LayerStack::of),
                        costs_.work_in(tasks)});
  }
  return contents;
}

void ModelFinder::add_rows(std::span<const Row> rows, const Filter& filter) {
  const Catalog& catalog = *view_.index.catalog;
  const bool needs_step = filter.options().steps &&
                          view_.index.steps.origin != StepIndex::Origin::iterations &&
                          view_.index.contents.steps;
  for (const Row& row : rows) {
    if (!view_.counts(row.place) || (!filter.keeps_all() && !filter.keeps(row)) ||
        (needs_step && catalog.places[row.place].step == no_step))
      continue;
    const std::uint32_t signature = view_.index.signature_of_kind[row.kind];
    const bool computes = view_.index.places[row.place].role == TaskRole::computing;
    const Family family = computes ? view_.signatures[signature].family : Family::communication;
    families_[static_cast<std::size_t>(family)].add({1, filter.clipped(row).duration()});
    if (computes) calls_[signature].add({1, row.duration()});  // whole, as its work is
  }
}

void ModelFinder::finish() {
  costs_.list_efficiency(std::move(calls_), *structure);
  for (std::size_t family = 0; family < families_.size(); ++family) {
    if (families_[family].count > 0)
      structure->families.push_back({family_names[family], families_[family].count, families_[family].time});
  }
  std::ranges::stable_sort(structure->families, std::greater<>(), &PartTime::total);
}

}  // namespace ada::structure
