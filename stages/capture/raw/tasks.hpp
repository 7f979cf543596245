#pragma once

#include <cstdint>
#include <tuple>

#include "stages/capture/raw/reading/events.hpp"

// What the joins hand each other.
namespace ada::capture::raw {

// The call that asked for a task or a collective.
struct Launch {
  Nanos time = -1;  // if there is none
  std::uint32_t thread = 0;
};

// A task as the host put it on a stream.
struct Submission {
  Nanos time;
  Launch launch;
  StreamKey stream;
  std::uint16_t task;
  bool ends_stream;  // and is no task
  bool is_in_graph;
  TextId work;
  TextId part = no_text;
  std::uint32_t collective = none;  // that it is a part of
  std::uint32_t first_sub_task = 0;
  std::uint32_t sub_tasks = 0;
  bool is_on_main_stream = false;
  RuntimeType::Use use;  // if it is unknown, only its queue can tell whether it is a kernel

  [[nodiscard]] auto key() const { return std::pair(stream, time); }
};

// A collective as the host called it.
struct CalledCollective {
  Launch launch;
  Hash group;  // 0 if only its parts tell
  std::int64_t bytes;
  TextId name;
  TextId op = no_text;  // the Work that its call describes
  std::uint32_t model = none;
};

// One of several that a submission stands for.
struct SubTask {
  std::uint32_t context;
  TextId work;  // if it is a kernel
  TextId part;
  std::uint32_t runs;
};

// A task as the device ran it.
struct TaskRun {
  Nanos start;
  Nanos end;
  Launch launch;
  StreamKey stream;
  TextId work;
  std::uint16_t task;
  bool is_in_graph;
  std::uint32_t context = none;  // of a sub-task
};

// One that is a part of a collective. A graph runs its collectives many times.
struct PartRun {
  Nanos start;
  Nanos end;
  std::uint32_t collective;
  std::uint32_t run;  // from 1
  TextId part;        // no_text at Level0
  std::uint16_t device;
  bool is_on_main_stream;
  bool is_in_graph;

  [[nodiscard]] auto key() const { return std::tuple(collective, device, run, start); }
};

}  // namespace ada::capture::raw
