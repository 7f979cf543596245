#pragma once

#include <boost/unordered/unordered_flat_map.hpp>

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "core/model/error.hpp"
#include "grammars/chrome_trace/parser.hpp"
#include "stages/chrome_trace/raw_trace.hpp"
#include "stages/model/shared_keys.hpp"
#include "stages/timeline/records/importer.hpp"

namespace ada::chrome_trace {

enum class RecordType : std::uint8_t {
  span,
  step,     // the value is its number
  enqueue,  // for these, it is the id that joins them
  dequeue,
  launch,
  launched,
  connection,
  connected,
  forward,
  backward,
  counter,  // it is the bits of a double
  custom    // for the dialect's take()
};

// An event, or one thing that it says, as a few numbers.
struct Record {
  Nanos start;
  Nanos end;
  std::int64_t value;
  SharedNames::Id key;  // of its kind, its thread or its counter
  RecordType type : 8;
  std::uint32_t detail : 24 = 0;  // of a span: its stack in the batch, from 1; of a custom record: any number
};

class EventBatch;

// What one producer's events mean.
class Dialect {
 public:
  virtual ~Dialect() = default;

  // Its args and flows.
  [[nodiscard]] virtual Selection selection() const = 0;
  // Whether reports show this arg. One that differs in every event would make a kind of each.
  [[nodiscard]] virtual bool shows(std::string_view arg) const = 0;
  // For several batches at once. It gets whole spans, flows and instants.
  virtual void add(const Event& event, EventBatch& batch) const = 0;

  // Of a span whose process is not known yet.
  [[nodiscard]] virtual SpanLayer layer_of(std::string_view name, std::string_view category) const = 0;
  // Among the spans of one layer that have the same times.
  [[nodiscard]] virtual bool lists_outer_spans_first() const { return false; }

  // Serial, in the order of the file.
  virtual void take(const Record& /*record*/, KindId /*kind*/, const RawTrace& /*trace*/) {}
  virtual void take_key(std::string_view /*key*/, std::string_view /*value*/) {}
  // Describes the threads, kinds and counters. Returns why not, if this is no trace of its producer's.
  virtual std::optional<ContentError> finish(RawTrace& trace) = 0;
};

// What all batches of a trace share.
struct EventKeys {
  SharedNames kinds;  // and threads
  SharedNames texts;  // stacks, lists of arguments and counters' names
};

// The front of a kind's key. Its name, its category and the texts of its details follow.
struct KindHead {
  ThreadKey thread;
  std::array<std::int64_t, 3> numbers{};
  SharedNames::Id stack = SharedNames::absent;
  SharedNames::Id arguments = SharedNames::absent;
};

// The parallel step of reading a trace.
class EventBatch {
 public:
  struct Naming {
    ThreadKey thread;
    std::string what;
    std::string text;
  };

  EventBatch(const Dialect& dialect, const Selection& selection, EventKeys& keys)
      : dialect_(dialect), shows_arguments_(selection.all_args), keys_(keys), parser_(selection) {}

  // Adds all of these events or, if it returns false, none.
  bool add(std::string_view events);
  void clear();

  // For the dialect. add_span() gives the key of the span's kind, and notes a step.
  SharedNames::Id add_span(const Event& event, const SpanDetails& details);
  SharedNames::Id kind_key(const Event& event, const SpanDetails& details);
  void add_flow(const Event& event, RecordType source, RecordType target);
  // Nothing for an absent id.
  void add_link(const Event& event, SharedNames::Id kind, RecordType type, std::int64_t id) {
    if (id != absent) records.push_back({event.start, event.start + event.duration, id, kind, type});
  }

  std::vector<Record> records;
  std::vector<Naming> namings;
  std::vector<std::string> stacks;  // as written, if arguments are shown
  std::int64_t damaged = 0;

 private:
  void add_event(const Event& event);
  void add_counter(const Event& event);
  SharedNames::Id intern_stack(std::string_view written);
  SharedNames::Id intern_arguments(const Event& event, std::string_view stack);

  const Dialect& dialect_;
  bool shows_arguments_;
  EventKeys& keys_;
  EventParser parser_;
  // All by a hash of what the event says, which spares most events all other work.
  boost::unordered_flat_map<std::uint64_t, SharedNames::Id> frames_;
  boost::unordered_flat_map<std::uint64_t, SharedNames::Id> kinds_;
  boost::unordered_flat_map<std::uint64_t, std::uint32_t> stack_places_;
  std::string key_;
  std::string name_;
};

// For one trace in JSON, or its slices.
std::unique_ptr<Importer> make_importer(std::unique_ptr<Dialect> dialect, const ImportTarget& target);

}  // namespace ada::chrome_trace
