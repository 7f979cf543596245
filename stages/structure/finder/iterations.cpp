#include "stages/structure/finder/iterations.hpp"

#include <algorithm>
#include <map>
#include <string>
#include <tuple>

#include "core/time/durations.hpp"

namespace ada::structure {
namespace {

// The device's busy time so far. A task that outlasts its iteration counts in the next for the rest.
struct BusyTime {
  IntervalUnion<> computing;
  IntervalUnion<> communication;
  IntervalUnion<> either;

  void add(const DeviceView& view, const DeviceTask& task) {
    (view.computes(task) ? computing : communication).add(task.start, task.end);
    either.add(task.start, task.end);
  }

  // Adds the times before `time` to the iteration's, or with a sign of -1 takes them off.
  void book(Nanos time, Nanos sign, Iteration& iteration) const {
    const Nanos exposed = either.length_before(time) - computing.length_before(time);
    iteration.computing += sign * computing.length_before(time);
    iteration.communication += sign * exposed;
    iteration.overlapped += sign * (communication.length_before(time) - exposed);
  }
};

void add_types(const DeviceView& view, TaskRange tasks, KindSummary& summary) {
  std::map<std::pair<NameId, Family>, Durations> by_type;
  view.for_each(tasks, [&](const DeviceTask& task, std::int64_t /*at*/) {
    by_type[{view.type_id_of(task.signature), view.family_of(task)}].add(task.end - task.start);
  });
  for (const auto& [key, durations] : by_type) {
    const auto [type, family] = key;
    summary.by_family[static_cast<std::size_t>(family)] += durations.total;
    summary.by_type.push_back(
        {std::string(view.index.catalog->ops[type]), family, durations.count, durations.total});
  }
  std::ranges::sort(summary.by_type, [](const TypeTime& a, const TypeTime& b) {
    return std::tie(b.total, a.type, a.family) < std::tie(a.total, b.type, b.family);
  });
}

}  // namespace

LongList<MeasuredIteration> measure_iterations(const DeviceView& view, const Layout& layout) {
  const IterationStarts& starts = layout.starts;
  LongList<MeasuredIteration> iterations(layout.sequence.budget);
  BusyTime busy;
  if (!starts.empty())
    view.for_each({0, starts[0].task},
                  [&](const DeviceTask& task, std::int64_t /*at*/) { busy.add(view, task); });
  for (std::int64_t i = 0; i < starts.size(); ++i) {
    const IterationStart start = starts[i];
    const bool is_last = i + 1 == starts.size();
    const TaskRange tasks{start.task, is_last ? view.all().to : starts[i + 1].task};
    Iteration iteration{.number = start.number == no_step ? iterations.size() + 1 : start.number,
                        .tokens = start.tokens,
                        .start = forever,
                        .kind = start.kind};
    Nanos end = 0;
    view.for_each(tasks, [&](const DeviceTask& task, std::int64_t /*at*/) {
      if (iteration.start == forever) busy.book(iteration.start = task.start, -1, iteration);
      busy.add(view, task);
      end = std::max(end, task.end);
      iteration.is_replayed |= task.is_replayed;
    });
    if (start.extent != IterationStart::Extent::whole || iteration.start == forever) continue;
    if (!is_last && !start.ends_with_its_tasks && starts[i + 1].extent != IterationStart::Extent::none)
      end = view[tasks.to].start;
    busy.book(end, 1, iteration);
    iteration.duration = end - iteration.start;
    iteration.free = iteration.duration - iteration.computing - iteration.communication;
    describe_batch(view, layout, tasks, iteration);
    iterations.push_back({iteration, tasks});
  }
  return iterations;
}

std::pair<KindSummary, TaskRange> summarise(const DeviceView& view,
                                            const LongList<MeasuredIteration>& iterations, Kind kind,
                                            const IterationChoice& choice, const Budget& budget) {
  KindSummary summary{.kind = kind, .fastest = forever};
  LongList<Nanos> durations(budget);
  for (std::int64_t i = 0; i < iterations.size(); ++i) {
    const Iteration iteration = iterations[i].figures;
    if (iteration.kind != kind || !choice.keeps(iteration)) continue;
    durations.push_back(iteration.duration);
    summary.replayed += iteration.is_replayed ? 1 : 0;
    summary.fastest = std::min(summary.fastest, iteration.duration);
    summary.slowest = std::max(summary.slowest, iteration.duration);
    summary.total += iteration.duration;
  }
  summary.count = durations.size();
  if (summary.count == 0) return {};

  // Halving the range of durations needs no memory for them.
  Nanos median = summary.fastest;
  for (Nanos high = summary.slowest; median < high;) {
    const Nanos middle = median + (high - median) / 2;
    std::int64_t up_to_middle = 0;
    for (std::int64_t i = 0; i < durations.size(); ++i) up_to_middle += durations[i] <= middle ? 1 : 0;
    if (up_to_middle > summary.count / 2) {
      high = middle;
    } else {
      median = middle + 1;
    }
  }
  for (std::int64_t i = 0;; ++i) {
    const auto [iteration, tasks] = iterations[i];
    if (iteration.kind != kind || !choice.keeps(iteration) || iteration.duration != median) continue;
    summary.median = iteration;
    add_types(view, tasks, summary);
    return {std::move(summary), tasks};
  }
}

}  // namespace ada::structure
