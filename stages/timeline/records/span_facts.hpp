#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "stages/model/device_work.hpp"
#include "stages/tasks/task_index.hpp"

// What an importer says of a timeline's threads and spans. The analysis goes by these, and by no producer's
// names. The texts are borrowed.
namespace ada {

// A row of tracks in a trace viewer.
struct ProcessName {
  std::optional<int> device;
  std::string name;         // on a device, what follows the device's own: empty for its streams
  bool is_summary = false;  // as for a Track
};

struct TimelineThread {
  ProcessName process;
  std::int64_t number = 0;
  std::string title;  // "Thread <number>" if empty
  bool nests = true;

  std::optional<PlaceId> group_thread;  // for a plane: the thread of its collectives

  static TimelineThread on_host(std::int64_t number) { return {{{}, "Host"}, number}; }
  static TimelineThread stream(int device, std::int64_t number) {
    return {{device, ""}, number, "Stream " + std::to_string(number), false};
  }
};

enum class SpanRole : std::uint8_t {
  other,  // it is only shown
  host_call,
  gc_pause,
  kernel,  // a driver too
  copy,
  collective,
  collective_part,
  graph_start,       // its launch is that of the replayed tasks after it
  graph_wait,        // lasts while a graph runs
  vendors_computing  // the profiler's own summary of when a device computes
};

struct CallTraits {
  bool is_of_runtime = false;  // of the vendor's libraries, below the framework
  bool is_sync = false;
  bool compiles = false;
  bool launches_task = false;
  bool builds_graph = false;
  bool replays_graph = false;
  bool is_python_function = false;
  bool is_enqueue = false;       // puts a task into the framework's queue
  bool is_of_framework = false;  // an op or a range: what the profiler records as the CPU's activity
  bool is_op = false;
  bool is_range = false;              // of the user's own
  bool is_range_outside_ops = false;  // within one, it may as well be the op's own doing
  bool loads_data = false;
  bool is_optimizer_step = false;
  bool is_backward_node = false;
};

// Of spans with the same times, that of the earlier layer is the outer one, whatever their order in a file.
// Only the last layer may hold a device's spans, and calls that replay a graph.
enum class SpanLayer : std::uint8_t { python, framework, runtime, launch, other };

// A span of a host thread.
struct HostCall {
  std::string_view name;
  std::string_view call;      // as people say it
  std::string_view category;  // the event in reports
  std::string_view frame;     // the innermost of its stack that is the user's, or a Python function's name
  CallTraits traits;
  SpanLayer layer = SpanLayer::other;
};

// How a task or a collective was launched.
struct LaunchTraits {
  bool is_in_graph = false;       // and so linked to the call that captured the graph, not to its replay
  bool predates_profile = false;  // it was launched before, and is of no step
  bool is_replayed = false;       // its launch is a graph's replay
};

// A span of a device's stream.
struct StreamTask {
  std::string_view name;
  SpanRole role = SpanRole::other;
  TaskWork work;  // of a kernel
  bool has_type = false;
  LaunchTraits launch;
};

struct CollectiveCall {
  std::string_view name;
  CollectiveName numbered_name{name};  // the same name, in parts
  std::string_view group;              // as this rank calls it; empty if it is not known
  std::string_view type;
  std::string_view core;  // the event in reports
  TaskRole role = TaskRole::communication;
  std::int64_t bytes = -1;
  LaunchTraits launch;
};

enum class PartAction : std::uint8_t {
  transfer,
  posted_transfer,  // its data travels until the next wait on its plane ends
  wait,
  signal,  // takes almost no time
  unknown  // so its collective cannot be split
};

// A task within a collective.
struct CollectivePart {
  std::string_view name;
  PartAction action = PartAction::unknown;
  std::int32_t peer = -1;  // that it waits for, within the group; negative for none or the rank itself
};

// A span that has only a name and a role.
struct OtherSpan {
  std::string_view name;
  SpanRole role = SpanRole::other;
};

// The spans of PyTorch's own profiler are the same on any vendor's card. An annotation is one of
// record_function.
enum class TorchSpan : std::uint8_t { op, annotation, python_function };
HostCall torch_call(TorchSpan span, std::string_view name, std::string_view frame = {});

}  // namespace ada
