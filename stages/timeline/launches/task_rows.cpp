#include <boost/unordered/unordered_flat_map.hpp>

#include <algorithm>

#include "core/text/hash.hpp"
#include "stages/model/find_or_add.hpp"
#include "stages/timeline/launches/task_join.hpp"

namespace ada {
namespace {

KindId add_kind_of_row(KindId id, const ImportTarget& target) {
  const TimelineRecords& records = target.timeline;
  const Catalog& catalog = *records.catalog;
  const SpanKind& kind = records.kinds[id];
  const KindFacts& facts = records.facts[id];
  const std::array<NameId, 4>& operands = facts.operands;
  TaskIndex& index = target.index;
  const std::uint32_t signature = index.add_signature(
      {catalog.ops[kind.owner], records.texts[facts.core], catalog.details[kind.detail],
       records.texts[operands[0]], records.texts[operands[1]], records.texts[operands[2]],
       records.texts[operands[3]], facts.role == SpanRole::collective, facts.task == TaskRole::driver});
  index.contents.shapes |= kind.detail != no_name;
  if (const auto counters = records.kernel_counters.find(id); counters != records.kernel_counters.end()) {
    index.add_cube_counters(signature, counters->second.cube);
    add_loads(counters->second.loads, index.loads_of(signature));
  }
  if (!target.details.names) return index.signatures[signature].kind;
  return index.add_named_kind(signature, catalog.ops[kind.op],
                              index.catalog->add_arguments(catalog.arguments(kind.arguments)));
}

}  // namespace

void add_task_rows(const SpillArray<LaunchedTask>& tasks, const ImportTarget& target) {
  const TimelineRecords& records = target.timeline;
  TaskIndex& index = target.index;
  index.contents.is_from_timeline = true;
  index.contents.steps = !index.steps.host_steps().empty();
  index.contents.pipes = !records.kernel_counters.empty() && !records.pipes.empty();
  if (index.contents.pipes) index.pipes = records.pipes;

  std::vector<std::optional<KindId>> kinds(records.kinds.size());
  boost::unordered_flat_map<std::tuple<PlaceId, StepNumber, TaskRole, bool>, PlaceId, NumbersHash> places;
  for (const LaunchedTask task : tasks.all()) {
    const Span& span = task.span;
    const KindFacts& facts = records.facts[span.kind];
    if (!kinds[span.kind]) kinds[span.kind] = add_kind_of_row(span.kind, target);
    const TimelineThread& thread = records.threads[span.place];
    const PlaceId place = find_or_add(places, {span.place, task.step, facts.task, facts.has_type}, [&] {
      return index.add_place({.device = thread.process.device,
                              .stream = communicates(facts.task) ? -1 : thread.number,
                              .step = task.step,
                              .role = facts.task,
                              .has_type = facts.has_type});
    });
    // Reports take the timeline's own collectives, so these need no name.
    target.tasks.add({span.start, span.end, *kinds[span.kind], place}, {});
  }
}

}  // namespace ada
