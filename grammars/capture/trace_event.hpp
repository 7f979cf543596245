#pragma once

#include <cstdint>
#include <functional>
#include <string_view>
#include <vector>

#include "core/model/catalog.hpp"

namespace ada::capture {

// An event of a timeline, in the terms of Chrome's trace format: docs/captures.md. The texts are borrowed.
struct TraceEvent {
  static constexpr std::int64_t absent = -1;

  char phase = 0;  // X a span, s and f the ends of a flow, C a counter, M a name
  std::string_view name;
  std::string_view category;
  std::int64_t pid = 0;
  std::int64_t tid = 0;
  Nanos start = absent;
  Nanos duration = absent;
  std::uint64_t flow = 0;  // stands for the flow's id, which is any text

  // From its args:
  std::string_view label;  // of an M event
  std::string_view task_type;
  std::string_view quoted_stack;  // as the JSON has it: stacks are long, and few need decoding
  std::string_view data_type;
  std::int64_t count = absent;
  std::int64_t correlation = absent;
  std::int64_t peer = absent;
};

// Those of an event's args that a report may show. Ids and counts that differ in every event are not among
// them.
using EventArguments = std::vector<Argument>;

// What costs time, and is read only for reports that show it.
struct EventDetails {
  bool arguments = false;
  bool counters = false;
};

using EventHandler = std::function<void(const TraceEvent&, const EventArguments&)>;

}  // namespace ada::capture
