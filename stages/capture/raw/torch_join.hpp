#pragma once

#include <boost/unordered/unordered_flat_map.hpp>

#include <optional>
#include <tuple>

#include "stages/capture/raw/delivery.hpp"
#include "stages/capture/raw/memory_join.hpp"
#include "stages/capture/raw/reading/decoder.hpp"

namespace ada::capture::raw {

// Delivers what the program itself did: its ops, its task queue, its Python frames, its ranges and its
// memory.
class TorchJoin {
 public:
  TorchJoin(const Background& background, const ImportTarget& target, Delivery& delivery);

  void add(const TorchOp& op);
  void add(const Pause& pause);
  void add(const QueueMark& mark) { marks_.add(mark); }
  void add(const PythonEvent& event) { python_events_.add(event); }
  void add(const Marker& marker) { markers_.add(marker); }
  void add(const MemoryEvent& event) { memory_->add(event); }

  void finish();

 private:
  struct OpKind {
    KindId id;
    PlaceId thread;
    std::optional<StepNumber> step;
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

  OpKind add_op_kind(const TorchOp& op);
  void link_backward(Sorted<Numbered> ops);
  void pair_marks(Sorted<QueueMark> marks, Sorted<QueueSpan>& spans);
  void deliver_queue(Sorted<QueueSpan> spans);
  void deliver_ranges(Sorted<Marker> markers);

  const Background& background_;
  const ImportTarget& target_;
  TimelineRecords& timeline_;
  Delivery& delivery_;
  Sorted<Numbered> numbered_;
  Sorted<QueueMark> marks_;
  Sorted<PythonEvent> python_events_;
  Sorted<Marker> markers_;
  std::optional<MemoryJoin> memory_;  // if the capture has such records
  boost::unordered_flat_map<std::tuple<std::uint32_t, TextId, TextId, TextId, bool>, OpKind> op_kinds_;
  boost::unordered_flat_map<std::uint32_t, KindId> pause_kinds_;  // by process
};

}  // namespace ada::capture::raw
