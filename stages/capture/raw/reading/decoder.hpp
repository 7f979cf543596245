#pragma once

#include <boost/unordered/unordered_flat_map.hpp>

#include <optional>
#include <string>
#include <vector>

#include "grammars/capture/raw/metrics.hpp"
#include "stages/capture/raw/reading/metadata.hpp"
#include "stages/capture/raw/reading/pieces.hpp"
#include "stages/tasks/read_details.hpp"

namespace ada::capture::raw {

// A segment of the text of a range that the program marked with mstx.
struct Marker {
  Nanos start;
  Nanos end;
  std::uint64_t id;
  std::uint32_t thread;
  TextId text;
  std::uint16_t segment;

  [[nodiscard]] auto key() const { return std::tuple(id, thread, start, segment); }
};

// Of Python's garbage collector.
struct Pause {
  Nanos start;
  Nanos end;
  std::uint32_t process;
};

// What the AI CPU says of one task.
struct AicpuNote {
  Nanos time;
  StreamKey stream;
  std::uint16_t task;
  std::uint16_t kernel_stream;
  TextId part;
  AicpuRecord::Subject subject;

  [[nodiscard]] auto key() const { return std::tuple(stream, task, time, subject); }
};

// Follows the numbers of a device's logs. Their gaps say something only if the logs are in order of time.
struct LogNumbers {
  struct Entry {
    Nanos time;
    unsigned number;
  };

  void add(Entry log) { append({log, log, 1}); }
  void append(const LogNumbers& later);
  [[nodiscard]] std::int64_t losses() const { return steps_back * 100 <= count ? gaps : 0; }

  Entry first{};
  Entry last{};
  std::int64_t count = 0;
  std::int64_t gaps = 0;
  std::int64_t steps_back = 0;
};

// The events of one piece, in its order. Only one or two of the lists are used at a time.
struct Decoded {
  std::vector<Call> calls;
  std::vector<CallEdge> call_edges;
  std::vector<Detail> details;
  std::vector<Marker> markers;
  std::vector<Log> logs;
  std::vector<Counters> counters;
  std::vector<EventCounts> events;  // beside `counters`, but only for the vendor's table
  std::vector<AicpuNote> aicpu_notes;
  std::vector<TorchOp> torch_ops;
  std::vector<QueueMark> queue_marks;
  std::vector<PythonEvent> python_events;
  std::vector<MemoryEvent> memory_events;
  std::vector<Pause> pauses;
  LogNumbers log_numbers;
  Damage damaged;
  std::int64_t nameless = 0;
};

// The parallel step of reading raw data.
class Decoder {
 public:
  Decoder(const RawMetadata& metadata, const ReadDetails& details)
      : metadata_(metadata),
        dictionary_(metadata.dictionary),
        keeps_arguments_(details.arguments),
        keeps_events_(details.vendor_table) {}

  // Whoever takes the events empties their lists.
  void decode(Piece& piece);

  Decoded decoded;

 private:
  Damage add_records(Piece& piece);
  template <auto Add>
  Damage add_each(Piece& piece) {
    return piece.for_each_record([this](std::string_view record) { return (this->*Add)(record); });
  }

  bool add_call(Fields record);
  bool add_detail(Content content, Fields record);
  void add_contexts(Detail detail, Level level, Fields record);
  bool add_marker(Fields record);
  bool add_log(Fields record);
  bool add_counters(Fields record);
  bool add_aicpu_notes(Fields record);
  bool add_torch_op(std::string_view record);
  bool add_queue_mark(std::string_view record);
  bool add_python_event(Fields record);
  bool add_memory_event(std::string_view record);
  bool add_pause(std::string_view record);

  [[nodiscard]] bool is_in_capture(Nanos start, Nanos end) const;
  TextId op_name(Hash hash);
  TextId plain_name(std::string_view name);
  TextId user_frames_in(std::string_view stack, std::uint64_t hash);

  const RawMetadata& metadata_;
  const Dictionary& dictionary_;
  bool keeps_arguments_;
  bool keeps_events_;
  bool names_launches_ = dictionary_.types.has(type_key(Level::node, launch_call));
  std::uint16_t device_ = 0;
  bool is_unaging_ = false;
  TickClock clock_;
  std::string scratch_;
  std::vector<std::uint32_t> contexts_;
  boost::unordered_flat_map<std::uint64_t, TextId> user_frames_;  // by the hash of a stack
};

}  // namespace ada::capture::raw
