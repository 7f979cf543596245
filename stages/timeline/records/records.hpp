#pragma once

#include <array>
#include <functional>
#include <map>
#include <memory>
#include <set>
#include <string>
#include <vector>

#include "stages/model/recording.hpp"
#include "stages/timeline/records/span_facts.hpp"

namespace ada {

// What a kind of span is, beyond its SpanKind. There, a host call's owner is its plain name, and its detail
// the user's source line. Texts are in TimelineRecords::texts.
struct KindFacts {
  PlaceId thread = 0;
  SpanRole role = SpanRole::other;

  CallTraits call;
  NameId frame = no_name;

  TaskRole task = TaskRole::computing;
  bool has_type = false;
  LaunchTraits launch;
  NameId core = no_name;
  std::array<NameId, 4> operands{};

  // Of a collective.
  NameId name_start = no_name;
  NameId name_end = no_name;
  NameId group = no_name;
  std::int64_t serial = Collective::unknown;
  std::int64_t bytes = -1;

  PartAction part = PartAction::unknown;
  std::int32_t peer = -1;
};

// A point of a thread that a link begins or ends at.
struct LinkPoint {
  static constexpr KindId no_kind = ~KindId{0};

  std::uint64_t id;
  Nanos time;
  PlaceId thread;
  KindId kind = no_kind;  // of the span that starts there, if it is known
};

// Each target has the source of its id, if there is one.
struct Links {
  using Points = ExternalSorter<LinkPoint, ByKey<&LinkPoint::id>>;

  explicit Links(SortSpace& space) : sources(space), targets(space) {}

  Points sources;
  Points targets;
};

// An enqueue or a dequeue of the framework's task queue.
struct QueueEvent {
  std::int64_t correlation;
  Nanos start;
  Nanos end;
  PlaceId thread;
};

struct KernelCounters {
  std::vector<PipeLoad> loads;  // beside TimelineRecords::pipes
  CubeCounters cube;

  // A ratio that is negative was not measured.
  void add_ratios(std::span<const double> ratios, Nanos duration);
};

// An ordinary launch takes up to half of this. One that takes longer blocks, as when it loads its kernel.
inline constexpr Nanos blocking_call = 2 * millisecond;

// Reduces a call stack to a key: the innermost of the user's frames, and the files of all those frames. The
// stack has ; between its frames, the innermost first. The key is empty if no frame is the user's.
std::string user_frames_of(std::string_view stack);

// A timeline as its importers hand it over, in any order. A kind stands for the spans of one thread that
// differ only in their times.
class TimelineRecords {
 public:
  explicit TimelineRecords(SortSpace& space);

  // Each of these gives the same place for the same arguments.
  PlaceId place_of(const TimelineThread& thread);
  PlaceId host_thread(std::int64_t number) { return place_of(TimelineThread::on_host(number)); }
  PlaceId group_thread(int device, std::string_view group);
  PlaceId plane(PlaceId group_thread, std::int64_t number);

  // `what` is a HostCall, a StreamTask, a CollectiveCall, a CollectivePart or an OtherSpan. `arguments` are
  // in the catalog.
  template <class What>
  KindId add_kind(PlaceId thread, const What& what, NameId arguments = no_name) {
    const KindId id = reserve_kind(thread, what.name, layer_of(what), arguments);
    describe(id, what);
    return id;
  }

  // An importer that learns only later what a thread or a span is fills in `threads`, and calls describe().
  PlaceId reserve_thread(const TimelineThread& thread = {});
  KindId reserve_kind(PlaceId thread, std::string_view name, SpanLayer layer, NameId arguments);
  void describe(KindId id, const HostCall& call);
  void describe(KindId id, const StreamTask& task);
  void describe(KindId id, const CollectiveCall& collective);
  void describe(KindId id, const CollectivePart& part);
  void describe(KindId id, const OtherSpan& span);

  [[gnu::flatten]] void add_span(Nanos start, Nanos end, KindId kind) {
    const Route route = routes_[kind];
    const Span span{start, end, kind, route.thread};
    ++recording->records;
    spans_of(route.layer).add(span);
    if (route.is_mark) marks.add(span);
    if (end - start > blocking_call && route.layer >= SpanLayer::runtime) long_spans.add(span);
  }

  SpanStore& spans_of(SpanLayer layer) {
    return layer == SpanLayer::other ? recording->spans : host_layers_[static_cast<std::size_t>(layer)];
  }
  // Moves the spans of all layers to the recording.
  void gather_layers();

  // Several spans may mark one step.
  void widen_step(StepNumber step, Window time) {
    host_steps.try_emplace(step, time).first->second.widen(time);
  }

  // `frames` is a result of user_frames_of(). Notes their files, and returns the innermost frame.
  std::string_view add_user_frames(std::string_view frames);

  // Gives the id for a CounterSample of `recording`.
  std::uint32_t add_counter(ProcessName process, std::string name);

  std::shared_ptr<Catalog> catalog = std::make_shared<Catalog>();
  std::unique_ptr<Recording> recording;  // has the counters, and the spans of the last layer

  // The spans whose names pass this test are kept a second time, for finding iterations.
  std::function<bool(std::string_view)> is_mark;
  SpanStore marks;
  SpanStore long_spans;  // also kept a second time, as they may be launches that block

  Links launches;     // from a host call to the start of its task or collective
  Links connections;  // the same by another id, for the tasks that have no launch
  Links backward;     // from a forward op to its backward node
  ExternalSorter<QueueEvent, ByKey<&QueueEvent::correlation>> enqueues;
  ExternalSorter<QueueEvent, ByKey<&QueueEvent::correlation>> dequeues;
  std::map<StepNumber, Window> host_steps;
  std::set<std::string, std::less<>> user_files;  // of all frames that are the user's

  std::string_view summary_name;  // what the profiler calls its spans of SpanRole::vendors_computing

  std::vector<std::string> pipes;
  std::map<KindId, KernelCounters> kernel_counters;

  Names texts;
  std::vector<TimelineThread> threads;  // by PlaceId
  std::vector<std::pair<ProcessName, std::string>> counters;
  std::vector<SpanKind> kinds;
  std::vector<KindFacts> facts;  // beside `kinds`

 private:
  struct Route {
    PlaceId thread;
    SpanLayer layer;
    bool is_mark;
  };

  static SpanLayer layer_of(const HostCall& call) { return call.layer; }
  static SpanLayer layer_of(const auto& /*other*/) { return SpanLayer::other; }

  [[nodiscard]] NameId event(std::string_view name, Phase phase, bool on_device) const;

  std::array<SpanStore, static_cast<std::size_t>(SpanLayer::other)> host_layers_;
  std::vector<Route> routes_;  // by kind
  std::map<std::tuple<std::optional<int>, std::string, std::int64_t>, PlaceId> places_;
  Names groups_;
};

}  // namespace ada
