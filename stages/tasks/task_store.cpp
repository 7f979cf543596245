#include "stages/tasks/task_store.hpp"

#include <algorithm>
#include <map>
#include <numeric>

namespace ada {

void TaskStore::add_communication(const Span& span, const CollectiveName& name) {
  const PlaceFacts& place = index_.places[span.place];
  if (place.role == TaskRole::collective_kernel) {
    collective_kernels_.add(span);
    return;
  }
  spans.add(span);
  Collective collective{.start = span.start,
                        .duration = span.end - span.start,
                        .device = work_.names.intern(index_.labels[place.device]),
                        .step = index_.catalog->places[span.place].step};
  work_.set_name(collective, name);
  collectives.add(collective);
}

// A kernel within a collective is that same call. One that stands alone is all that the table says of it.
void TaskStore::finish() {
  collective_kernels_.finish();
  collectives.finish();
  std::map<std::string_view, Nanos> covered_until;  // by device
  auto collective = collectives.cursor();
  for (auto kernel = collective_kernels_.cursor(); kernel; kernel.advance()) {
    const Nanos middle = std::midpoint(kernel->start, kernel->end);
    for (; collective && collective->start <= middle; collective.advance()) {
      Nanos& until = covered_until[work_.names[collective->device]];
      until = std::max(until, collective->start + collective->duration);
    }
    if (covered_until[index_.labels[index_.places[kernel->place].device]] < middle) spans.add(*kernel);
  }
  spans.finish();
}

}  // namespace ada
