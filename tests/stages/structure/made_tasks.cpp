#include <map>

#include "tests/stages/structure/model_simulator.hpp"

namespace ada::test {

std::shared_ptr<const structure::Structure> structure_of(const std::vector<MadeKernel>& kernels,
                                                         structure::IterationContents* first) {
  const Budget budget;
  StepIndex steps;
  TaskIndex index("NPU", 0, steps);
  TaskList tasks(index, budget);
  std::map<std::pair<int, TaskRole>, PlaceId> places;
  std::vector<Row> rows;
  Nanos now = second;
  for (const MadeKernel& kernel : kernels) {
    const TaskRole role = kernel.type.starts_with("hcom") ? TaskRole::communication : TaskRole::computing;
    const auto [place, is_new] = places.try_emplace({kernel.stream, role});
    if (is_new) place->second = index.add_place({.stream = kernel.stream, .role = role, .has_type = true});
    const auto signature = index.add_signature(
        {.type = kernel.type, .input_shapes = kernel.input_shapes, .output_shapes = kernel.output_shapes});
    const Nanos start = now + kernel.pause;
    const Span task{start, start + kernel.duration, index.signatures[signature].kind, place->second};
    now = task.end;
    tasks.push_back(task);
    tasks.set_issue(DeviceTask::not_issued, 0, kernel.is_replayed);
    Row& row = rows.emplace_back(Row{.start = task.start, .end = task.end, .place = place->second});
    row.kind = task.kind;
  }
  structure::ModelFinder finder(index, tasks, {.lists_layers = true}, budget);
  finder.find_iterations();
  if (first != nullptr) *first = finder.describe({(*finder.structure->iterations)[0]}).at(0);
  finder.add_rows(rows, Filter({}, *index.catalog, second));
  finder.finish();
  return finder.structure;
}

}  // namespace ada::test
