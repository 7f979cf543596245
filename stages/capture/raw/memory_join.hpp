#pragma once

#include "stages/capture/raw/reading/metadata.hpp"
#include "stages/capture/raw/tasks.hpp"
#include "stages/memory/memory_log.hpp"

namespace ada::capture::raw {

// Pairs allocations with their releases, and finds the op that each was made for.
class MemoryJoin {
 public:
  MemoryJoin(const RawMetadata& metadata, SortSpace& space)
      : metadata_(metadata), space_(space), events_(space), ops_(space), dequeues_(space) {}

  void add(const MemoryEvent& event) { events_.add(event); }
  void add(const TorchOp& op) { ops_.add({op.start, op.end, op.thread, op.name}); }
  void add_dequeue(Window span, std::uint32_t thread, Launch enqueue) {
    dequeues_.add({span, enqueue, thread});
  }

  void finish(MemoryLog& memory);

 private:
  struct Op {
    Nanos start;
    Nanos end;
    std::uint32_t thread;
    TextId name;

    [[nodiscard]] auto key() const { return std::tuple(thread, start, -end); }
  };

  struct Dequeue {
    Window span;
    Launch enqueue;
    std::uint32_t thread;

    [[nodiscard]] auto key() const { return std::pair(thread, span.from); }
  };

  struct Allocation {
    Nanos asked;  // by `thread`
    Nanos allocated;
    Nanos released;
    std::int64_t bytes;
    std::uint32_t thread;
    std::uint8_t device;
    bool was_queued;

    [[nodiscard]] auto key() const { return std::pair(thread, asked); }
  };

  [[nodiscard]] std::int64_t device_of(std::uint8_t index) const;
  void pair_events(MemoryLog& memory, Sorted<Allocation>& allocations);
  void follow_queue(Sorted<Allocation> allocations, Sorted<Allocation>& asked);
  void name_allocations(const Sorted<Allocation>& allocations, MemoryLog& memory);

  const RawMetadata& metadata_;
  SortSpace& space_;
  Sorted<MemoryEvent> events_;
  Sorted<Op> ops_;
  Sorted<Dequeue> dequeues_;
};

}  // namespace ada::capture::raw
