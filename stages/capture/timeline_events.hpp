#pragma once

#include <map>
#include <set>
#include <string>
#include <vector>

#include "stages/capture/kernel_index.hpp"
#include "stages/model/dump.hpp"

// A timeline as its importers leave it. Processes may be named last, so nothing is classified yet.
namespace ada::capture {

struct ThreadKey {
  std::int64_t pid = 0;
  std::int64_t tid = 0;

  auto operator<=>(const ThreadKey&) const = default;
};

// What spans have in common. Texts are in TimelineEvents::texts.
struct RawKind {
  PlaceId thread = 0;
  NameId name = no_name;
  NameId category = no_name;
  NameId task_type = no_name;
  NameId frame = no_name;      // the innermost user frame of its stack
  NameId arguments = no_name;  // in the timeline's catalog
  std::int64_t bytes = -1;     // of a collective

  // Only a database has these.
  bool is_kernel = false;
  NameId op_type = no_name;
  NameId shapes = no_name;
};

// An end of a launch: the host's call, or the start of a task.
struct FlowEnd {
  std::uint64_t id;
  Nanos time;
  PlaceId thread;
};

// An enqueue or a dequeue of torch_npu's task queue.
struct QueueEvent {
  std::int64_t correlation;
  Nanos start;
  Nanos end;
  PlaceId thread;
};

// A task within a collective that moves data or waits.
struct CollectivePart {
  Nanos start;
  Nanos end;
  PlaceId thread;
  std::int32_t peer;
  bool moves_data;
};

// The producers write 4294967295 for "none".
constexpr std::int32_t peer_rank(std::int64_t written) {
  return written >= 0 && written <= std::numeric_limits<std::int32_t>::max()
             ? static_cast<std::int32_t>(written)
             : -1;
}

struct TimelineEvents {
  TimelineEvents(SortSpace& space, Dump& timeline, Catalog& names)
      : dump(timeline),
        catalog(names),
        other_spans(space),
        flow_starts(space),
        flow_ends(space),
        enqueues(space),
        dequeues(space),
        parts(space) {}

  PlaceId thread_of(ThreadKey key);
  KindId add_kind(const RawKind& kind);
  std::uint32_t counter_of(std::int64_t pid, const std::string& name);

  void add_span(Nanos start, Nanos end, KindId kind) {
    ++dump.records;
    (is_of_python[kind] ? dump.spans : other_spans).add({start, end, kind, kinds[kind].thread});
  }

  Dump& dump;        // gets the spans of Python, which are most, and the counters
  Catalog& catalog;  // is that dump's
  SpanStore other_spans;

  Names texts;
  std::vector<RawKind> kinds;
  std::vector<bool> is_of_python;  // by kind
  std::vector<ThreadKey> threads;  // by PlaceId
  std::map<ThreadKey, PlaceId> thread_ids;
  std::map<std::pair<std::int64_t, std::string>, std::uint32_t> counter_ids;  // by pid and name

  std::map<std::int64_t, std::string> process_names;
  std::map<std::int64_t, std::string> process_labels;
  std::map<ThreadKey, std::string> thread_names;
  std::set<std::string, std::less<>> user_files;
  std::map<std::int64_t, Window> host_steps;
  bool is_cut = false;

  ExternalSorter<FlowEnd, ByKey<&FlowEnd::id>> flow_starts;
  ExternalSorter<FlowEnd, ByKey<&FlowEnd::id>> flow_ends;
  ExternalSorter<QueueEvent, ByKey<&QueueEvent::correlation>> enqueues;
  ExternalSorter<QueueEvent, ByKey<&QueueEvent::correlation>> dequeues;
  ExternalSorter<CollectivePart, ByKey<&CollectivePart::start>> parts;

  // A database's pipe ratios, weighted by duration.
  std::vector<std::string> pipes;
  std::map<KindId, std::vector<PipeLoad>> pipe_totals;
};

inline constexpr ProblemKind damaged_events{
    "damaged_events",
    "left out of the timeline, as they are not whole, lack a time, or are over the limits on size or depth"};

}  // namespace ada::capture
