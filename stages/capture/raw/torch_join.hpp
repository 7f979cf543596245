#pragma once

#include <boost/unordered/unordered_flat_map.hpp>

#include <map>
#include <optional>
#include <tuple>

#include "stages/capture/raw/joins.hpp"
#include "stages/capture/raw/memory_join.hpp"
#include "stages/capture/raw/reading/decoder.hpp"

namespace ada::capture::raw {

// Emits what the program itself did: its ops, its task queue, its Python frames, its ranges and its
// memory.
class TorchJoin {
 public:
  explicit TorchJoin(JoinContext& context) : context_(context) {
    if (metadata_.listing.has(Content::memory)) memory_.emplace(metadata_, context.target.space);
  }

  void add(const TorchOp& op);
  void add(const Pause& pause);
  void add(const QueueMark& mark) { marks_.add(mark); }
  void add(const PythonEvent& event) { python_events_.add(event); }
  void add(const Marker& marker) { markers_.add(marker); }
  void add(const MemoryEvent& event) { memory_->add(event); }

  void finish();

  // After finish(). The time after which a launch on this thread shows that dequeues are lost.
  [[nodiscard]] Nanos end_of_dequeues(std::uint32_t thread) const;

 private:
  // The ends of a thread's latest spans, or -1.
  struct ThreadEnds {
    Nanos op = -1;
    Nanos step = -1;
    Nanos dequeue = -1;
  };

  struct OpKind {
    KindId id;
    PlaceId thread;
    std::optional<StepNumber> step;
    ThreadEnds* ends;
  };

  // A forward op or the backward node of one.
  struct Numbered {
    std::int64_t sequence;
    Nanos start;
    PlaceId thread;
    bool is_forward;

    [[nodiscard]] auto key() const { return std::pair(sequence, start); }
  };

  struct QueueSpan {
    std::int64_t correlation;
    Window span;
    std::uint32_t thread;
    TextId name;
    bool is_dequeue;

    [[nodiscard]] auto key() const { return std::tuple(correlation, !is_dequeue, span.from); }
  };

  const OpKind& op_kind(const TorchOp& op, std::uint64_t stack_hash);
  OpKind add_op_kind(const TorchOp& op, std::string_view stack);
  void check_last_step() const;
  void link_backward(Sorted<Numbered> ops);
  void pair_marks(Sorted<QueueMark> marks, Sorted<QueueSpan>& spans);
  bool lacks_op(const QueueSpan& enqueue, TextId task);
  void emit_queue(Sorted<QueueSpan> spans);
  void emit_ranges(Sorted<Marker> markers);

  JoinContext& context_;
  const RawMetadata& metadata_ = context_.metadata;
  TimelineRecords& timeline_ = context_.target.timeline;
  Sorted<Numbered> numbered_{context_.target.space};
  Sorted<QueueMark> marks_{context_.target.space};
  Sorted<PythonEvent> python_events_{context_.target.space};
  Sorted<Marker> markers_{context_.target.space};
  std::optional<MemoryJoin> memory_;  // if the capture has such records
  boost::unordered_flat_map<std::tuple<std::uint32_t, TextId, TextId, TextId, TextId, std::uint64_t, bool>,
                            OpKind>
      op_kinds_;
  StackBudget stacks_;
  std::map<std::uint32_t, ThreadEnds> ends_;
  boost::unordered_flat_map<std::uint32_t, KindId> pause_kinds_;  // by process
};

}  // namespace ada::capture::raw
