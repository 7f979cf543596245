#include "stages/timeline/host/call_stacks.hpp"

namespace ada {

void CallStacks::open(const Row& row) {
  Thread& thread = threads_[row.track];
  thread.open.push_back(
      {row.start, row.end, row.kind, 0, within(at(row.track, row.start), row.end, row.kind)});
  // A span that another outlives stays beneath it, and a long chain of those would pile up.
  if (thread.open.size() == thread.prune_at) {
    std::erase_if(thread.open, [&](const OpenSpan& span) { return span.end <= row.start; });
    thread.prune_at = 2 * (thread.open.size() + 32);
  }
}

HostActivity CallStacks::within(HostActivity outer, Nanos end, KindId kind) const {
  const SpanKind& names = catalog_.kinds()[kind];
  const CallTraits& traits = facts_[kind].call;
  return {.call = names.owner,
          .source = names.detail == no_name ? outer.source : names.detail,
          .op = outer.op == no_name && traits.is_op ? names.owner : outer.op,
          .compiler = outer.compiler == no_name && traits.compiles ? names.owner : outer.compiler,
          .loads_data = outer.loads_data || traits.loads_data,
          .is_in_python = traits.is_python_function,
          .syncs = outer.syncs || traits.is_sync,
          .until = std::min(outer.until, end)};
}

HostActivity CallStacks::at(TrackId track, Nanos time) const {
  const std::vector<OpenSpan>& open = threads_[track].open;
  const auto innermost =
      std::ranges::find_if(open.rbegin(), open.rend(), [&](const OpenSpan& span) { return span.end > time; });
  if (innermost == open.rend()) return {};
  if (time < innermost->activity.until) return innermost->activity;
  // It has outlived a span around it.
  HostActivity activity;
  for (const OpenSpan& span : std::span(open).last(std::min(open.size(), deepest_stack))) {
    if (span.end > time) activity = within(activity, span.end, span.kind);
  }
  return activity;
}

}  // namespace ada
