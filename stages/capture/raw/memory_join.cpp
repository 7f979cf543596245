#include "stages/capture/raw/memory_join.hpp"

#include <algorithm>
#include <ranges>

#include "core/model/limits.hpp"

namespace ada::capture::raw {
namespace {

auto address_order(const MemoryEvent& event) {
  return std::tuple(event.record.device, event.record.address, event.time, event.place);
}

}  // namespace

// torch_npu numbers the devices that its process sees, and CANN those of the machine.
std::int64_t MemoryJoin::device_of(std::uint8_t index) const {
  const auto& devices = metadata_.listing.devices;
  return devices.size() == 1 ? devices.begin()->first : index;
}

void MemoryJoin::pair_events(MemoryLog& memory, Sorted<Allocation>& allocations) {
  using enum MemoryRecord::Action;
  ExternalSorter<MemoryEvent, ByKey<address_order>> by_address(space_);
  events_.finish();
  for (auto event = events_.cursor(); event; event.advance()) {
    const MemoryRecord& record = event->record;
    if (!record.is_workspace)
      memory.add_record(device_of(record.device), {event->time, record.allocated, record.reserved});
    if (!record.is_external && record.action != make_reusable) by_address.add(*event);
  }
  by_address.finish();
  for (auto next = by_address.cursor(); next;) {
    const auto [time, place, record] = *next;
    next.advance();
    if (record.action != allocate) continue;
    const bool is_released = next && next->record.action == free && next->record.address == record.address &&
                             next->record.device == record.device;
    allocations.add({time, time, is_released ? next->time : -1, record.size,
                     static_cast<std::uint32_t>(record.thread), record.device});
  }
}

// What the queue's thread allocates is for the op that enqueued the task.
void MemoryJoin::follow_queue(Sorted<Allocation> allocations, Sorted<Allocation>& asked) {
  allocations.finish();
  dequeues_.finish();
  auto next = dequeues_.cursor();
  std::optional<Dequeue> latest;
  for (auto cursor = allocations.cursor(); cursor; cursor.advance()) {
    Allocation allocation = *cursor;
    for (; next && next->key() <= allocation.key(); next.advance()) latest = *next;
    if (latest && latest->thread == allocation.thread && allocation.asked < latest->span.to)
      std::tie(allocation.asked, allocation.thread, allocation.was_queued) =
          std::tuple(latest->enqueue.time, latest->enqueue.thread, true);
    asked.add(allocation);
  }
  asked.finish();
}

void MemoryJoin::name_allocations(const Sorted<Allocation>& allocations, MemoryLog& memory) {
  constexpr std::ptrdiff_t deepest_look = 256;
  const Texts& texts = metadata_.texts;
  const std::array allocating{texts.intern("empty_tensor"), texts.intern("malloc_workspace")};
  ops_.finish();
  auto next = ops_.cursor();
  std::vector<Op> open;
  const auto close_before = [&](std::uint32_t thread, Nanos time) {
    while (!open.empty() && (open.back().thread != thread || open.back().end < time)) open.pop_back();
  };
  for (auto allocation = allocations.cursor(); allocation; allocation.advance()) {
    for (; next && std::pair(next->thread, next->start) <= allocation->key(); next.advance()) {
      close_before(next->thread, next->start);
      if (std::ranges::count(allocating, next->name) == 0) open.push_back(*next);
      limits::nesting_depth.check(open.size());
    }
    close_before(allocation->thread, allocation->asked);
    std::string_view name;
    for (const Op& op : open | std::views::reverse | std::views::take(deepest_look)) {
      if (allocation->was_queued && !texts[op.name].starts_with("aten") && !texts[op.name].starts_with("npu"))
        continue;
      name = texts[op.name];
      break;
    }
    memory.add_allocation(name, device_of(allocation->device), allocation->bytes, allocation->allocated,
                          allocation->released);
  }
}

void MemoryJoin::finish(MemoryLog& memory) {
  Sorted<Allocation> allocations(space_);
  Sorted<Allocation> asked(space_);
  pair_events(memory, allocations);
  follow_queue(std::move(allocations), asked);
  name_allocations(asked, memory);
}

}  // namespace ada::capture::raw
