#include <map>

#include "tests/stages/structure/model_simulator.hpp"

namespace ada::test {

std::shared_ptr<const structure::Structure> structure_of(const std::vector<MadeKernel>& kernels,
                                                         structure::IterationContents* first) {
  const Budget budget;
  StepIndex steps;
  TaskIndex index("NPU", 0, steps);
  TaskList tasks(budget);
  std::map<std::pair<int, TaskRole>, PlaceId> places;
  std::vector<Row> rows;
  Nanos now = second;
  for (const MadeKernel& kernel : kernels) {
    const TaskRole role = kernel.type.starts_with("hcom") ? TaskRole::communication : TaskRole::computing;
    const auto [place, is_new] = places.try_emplace({kernel.stream, role});
    if (is_new) place->second = index.add_place({.stream = kernel.stream, .role = role, .has_type = true});
    DeviceTask task{.start = now + kernel.pause, .issue = DeviceTask::not_issued};
    now = task.end = task.start + kernel.duration;
    task.signature = index.add_signature(
        {.type = kernel.type, .input_shapes = kernel.input_shapes, .output_shapes = kernel.output_shapes});
    task.kind = index.signatures[task.signature].kind;
    task.place = place->second & 0x7FFF'FFFFU;
    task.is_replayed = kernel.is_replayed;
    tasks.push_back(task);
    Row& row = rows.emplace_back(Row{.start = task.start, .end = task.end, .place = place->second});
    row.kind = task.kind;
  }
  structure::ModelFinder finder(index, tasks, {.lists_layers = true}, budget);
  index.finish();
  if (first != nullptr) *first = finder.describe({finder.structure->iterations[0]}).at(0);
  finder.add_rows(rows, Filter({}, *index.catalog, second));
  finder.finish();
  return finder.structure;
}

}  // namespace ada::test
