#include <fmt/core.h>

#include <algorithm>

#include "stages/timeline/timeline_builder.hpp"

namespace ada {
namespace {

// A collective within a group of one rank is launched, and has no task. Few of those come in a row.
constexpr std::int64_t most_empty_collectives = 8;

struct LaunchCall {
  Nanos time;
  bool has_task;
};

using LaunchCalls = ExternalSorter<LaunchCall, ByKey<&LaunchCall::time>>;

// Adds nothing unless some launch has its task. Otherwise the ids may be of no use in this timeline.
void add_launch_calls(Links& links, const std::vector<KindFacts>& facts, Nanos from, LaunchCalls& calls) {
  const auto for_each_launch = [&](auto use) {
    auto task = links.targets.cursor();
    for (auto call = links.sources.cursor(); call; call.advance()) {
      if (call->kind == LinkPoint::no_kind || !facts[call->kind].call.launches_task || call->time < from)
        continue;
      while (task && task->id < call->id) task.advance();
      use(LaunchCall{call->time, task && task->id == call->id});
    }
  };
  links.sources.finish();
  links.targets.finish();
  bool has_found = false;
  bool has_lost = false;
  for_each_launch([&](LaunchCall call) { (call.has_task ? has_found : has_lost) = true; });
  if (has_found && has_lost) for_each_launch([&](LaunchCall call) { calls.add(call); });
}

// The time from the start of the first task to the end of the last.
Window time_of_tasks(const TimelineRecords& records) {
  Window time{forever, 0};
  for (auto span = records.recording->spans.cursor(); span; span.advance()) {
    const SpanRole role = records.facts[span->kind].role;
    if (role == SpanRole::kernel || role == SpanRole::collective) time.widen({span->start, span->end});
  }
  return time;
}

}  // namespace

void count_launches_without_tasks(TimelineRecords& records, SortSpace& space, Problems& problems) {
  const auto has_kind = [&](auto test) { return std::ranges::any_of(records.facts, test); };
  if (!has_kind([](const KindFacts& kind) { return kind.call.launches_task; })) return;
  // A launch into a graph has no task until that graph is replayed, which it may never be.
  if (has_kind([](const KindFacts& kind) { return kind.call.builds_graph; })) return;
  const bool has_graphs = has_kind([](const KindFacts& kind) { return kind.launch.is_in_graph; });
  const bool has_collectives =
      has_kind([](const KindFacts& kind) { return kind.role == SpanRole::collective; });
  Nanos from = records.host_steps.empty() ? 0 : forever;
  for (const auto& [step, time] : records.host_steps) from = std::min(from, time.from);
  if (records.host_steps.empty() && has_graphs) from = time_of_tasks(records).from;

  LaunchCalls calls(space);
  add_launch_calls(records.launches, records.facts, from, calls);
  add_launch_calls(records.connections, records.facts, from, calls);
  if (calls.size() == 0) return;
  calls.finish();
  const Window tasks = time_of_tasks(records);
  std::int64_t lost = 0;
  for (auto call = calls.cursor(); call;) {
    const bool is_first = call->time < tasks.from;
    std::int64_t run = 0;
    Nanos latest = 0;
    for (; call && !call->has_task; call.advance(), ++run) latest = call->time;
    // The device may have been busy until profiling stopped, so that the last launches were still waiting.
    const bool may_be_waiting = !call && latest < tasks.to;
    const bool may_be_empty = call && !is_first && has_collectives && run <= most_empty_collectives;
    if (!may_be_waiting && !may_be_empty) lost += run;
    if (call) call.advance();
  }
  problems.add({&launches_without_tasks,
                lost,
                0,
                Loss::device,
                {fmt::format("{} of {} launches have no task", lost, calls.size())}});
}

}  // namespace ada
