#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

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

  // For a group's collectives and the planes of their parts.
  std::string group;
  std::optional<PlaceId> group_thread;  // for a plane: the thread of its collectives

  static TimelineThread on_host(std::int64_t number) { return {{{}, "Host"}, number}; }
  static TimelineThread of_collector(std::int64_t number) { return {{{}, "Python GC"}, number, "", false}; }
  static TimelineThread stream(int device, std::int64_t number, std::string title) {
    return {{device, ""}, number, std::move(title), false};
  }
  static TimelineThread of_communication(int device, std::int64_t number, std::string title) {
    return {{device, "communication"}, number, std::move(title), false};
  }
};

struct CallTraits {
  bool is_of_runtime = false;  // of the vendor's libraries, below the framework
  bool is_sync = false;
  bool compiles = false;
  bool launches_task = false;
  bool builds_graph = false;
  bool replays_graph = false;
  bool is_python_function = false;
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

// A span of a device's stream.
struct StreamTask {
  enum class Role : std::uint8_t {
    kernel,
    driver,  // see TaskRole
    copy,
    graph_start,  // its launch is that of the replayed tasks after it
    graph_wait,   // lasts while a graph runs
    other
  };

  std::string_view name;
  Role role = Role::other;
  TaskWork work;  // of a kernel
  bool has_type = false;
  bool is_in_graph = false;       // and so linked to the call that captured the graph, not to its replay
  bool predates_profile = false;  // it was launched before, and is of no step
  bool is_replayed = false;       // its launch is a graph's replay
};

struct CollectiveCall {
  std::string_view name;
  std::string_view type;
  std::string_view core;  // the event in reports
  TaskRole role = TaskRole::communication;
  std::int64_t bytes = -1;
  bool is_in_graph = false;
  bool predates_profile = false;
  bool is_replayed = false;
  bool has_serial_number = true;  // in its name; if not, ranks are matched by order
};

// A task within a collective.
struct CollectivePart {
  enum class Role : std::uint8_t {
    transfer,
    posted_transfer,  // its data travels until the next wait on its plane ends
    wait,
    signal,  // takes no time to speak of
    unknown  // so its collective cannot be split
  };

  std::string_view name;
  Role role = Role::unknown;
  std::int32_t peer = -1;  // that it waits for, within the group; negative for none or the rank itself
};

// A span that is only shown, but for the two roles.
struct OtherSpan {
  enum class Role : std::uint8_t { none, gc_pause, vendors_computing };

  std::string_view name;
  Role role = Role::none;
};

// The spans of PyTorch's own profiler are the same on any vendor's card. An annotation is one of
// record_function.
enum class TorchSpan : std::uint8_t { op, annotation, python_function, enqueue, dequeue };
HostCall torch_call(TorchSpan span, std::string_view name, std::string_view frame = {});

}  // namespace ada
