#pragma once

#include <boost/unordered/unordered_flat_map.hpp>

#include "grammars/capture/trace_json.hpp"
#include "stages/capture/shared_keys.hpp"
#include "stages/capture/timeline_events.hpp"

namespace ada::capture {

// What all batches of a JSON timeline share.
struct EventKeys {
  SharedNames kinds;
  SharedNames texts;  // stacks, lists of arguments and counters' names

  // For the serial step.
  Renumbering kind_numbers;
  Renumbering counter_numbers;
};

// The parallel step of reading a JSON timeline: an event becomes a few numbers.
class EventBatch {
 public:
  EventBatch(EventKeys& keys, EventDetails details) : keys_(keys), details_(details), parser_(details) {}

  // Adds all of these events or, if it returns false, none.
  bool add(std::string_view events);
  bool add_in_place(std::span<char> events);  // see EventParser

  // Serial, in the order of the file. Both leave the batch empty.
  void move_to(TimelineEvents& timeline, Problems& problems);
  void clear();

 private:
  enum class Role : std::uint8_t {
    span,
    enqueue,
    dequeue,
    step,
    transfer,
    wait,
    flow_start,
    flow_end,
    counter
  };

  struct Record {
    Nanos start;
    Nanos end;
    std::int64_t
        value;  // by its role: a correlation, a step, a peer, a flow's id, or the bits of a counter's value
    SharedNames::Id key;
    Role role;
  };

  // The front of a kind's key. Its name, category and task type follow.
  struct KindHead {
    ThreadKey thread;
    std::int64_t bytes;
    SharedNames::Id stack;
    SharedNames::Id arguments;
  };

  struct KnownKind {
    SharedNames::Id key;
    Role role;
    std::int64_t step;
  };

  struct Naming {
    ThreadKey thread;
    std::string what;
    std::string text;
  };

  template <class Parse>
  bool add_all_or_none(Parse parse);
  void add_event(const TraceEvent& event, const EventArguments& arguments);
  void add_span(const TraceEvent& event, const EventArguments& arguments);
  void add_counter(const TraceEvent& event, const EventArguments& values);
  KnownKind kind_of(const KindHead& head, const TraceEvent& event);
  KnownKind learn_kind(const KindHead& head, const TraceEvent& event);
  SharedNames::Id intern_stack(std::string_view quoted);
  SharedNames::Id intern_arguments(const TraceEvent& event, const EventArguments& arguments);
  KindId add_kind(SharedNames::Id key, TimelineEvents& timeline) const;
  void move_record(const Record& record, TimelineEvents& timeline);

  EventKeys& keys_;
  EventDetails details_;
  EventParser parser_;
  std::vector<Record> records_;
  std::vector<Naming> namings_;
  std::int64_t damaged_ = 0;
  // Both by a hash of what the event says, which spares most events all other work.
  boost::unordered_flat_map<std::uint64_t, SharedNames::Id> stacks_;
  boost::unordered_flat_map<std::uint64_t, KnownKind> kinds_;
  std::string key_;
  std::string name_;
};

}  // namespace ada::capture
