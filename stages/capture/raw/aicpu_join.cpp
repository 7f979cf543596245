#include "stages/capture/raw/aicpu_join.hpp"

#include <cstdlib>
#include <map>

#include "core/model/limits.hpp"

namespace ada::capture::raw {

void AicpuJoin::add(const AicpuNote& note) {
  if (note.kind != AicpuRecord::Kind::hccl_kernel) {
    notes_.add(note);
    return;
  }
  hccl_streams_.insert(note.stream);
  limits::threads.check(hccl_streams_.size());
}

void AicpuJoin::add(const TaskRun& run, bool is_submitted) {
  if (!is_submitted) {
    unsubmitted_.add({run.start, run.end, run.stream, run.task});
  } else if (background_.aicpu_kernel_streams.contains(stream_in(run.stream)) &&
             !hccl_streams_.contains(run.stream)) {
    kernels_.add({run});
  }
}

// Ids wrap, so a note is about the run of its id that is nearest in time.
void AicpuJoin::find_runs(Sorted<Part>& parts, Sorted<Bound>& bounds) {
  constexpr Nanos farthest = 60'000 * millisecond;  // a part may wait for a peer for long
  notes_.finish();
  unsubmitted_.finish();
  auto next = unsubmitted_.cursor();
  std::optional<Unsubmitted> earlier;
  for (auto note = notes_.cursor(); note; note.advance()) {
    for (; next && next->key() <= std::tuple(note->stream, note->task, note->time); next.advance())
      earlier = *next;
    const auto distance = [&](const Unsubmitted& run) {
      return run.stream == note->stream && run.task == note->task ? std::abs(run.start - note->time)
                                                                  : forever;
    };
    const std::optional<Unsubmitted> run =
        next && (!earlier || distance(*next) < distance(*earlier)) ? *next : earlier;
    if (!run || distance(*run) > farthest) continue;
    const bool is_first = note->kind == AicpuRecord::Kind::first_part;
    if (note->kind == AicpuRecord::Kind::part) {
      parts.add({run->start, run->end, run->stream, note->part});
    } else {
      bounds.add({note->time, is_first ? run->start : run->end,
                  stream_key(device_in(run->stream), note->kernel_stream), is_first});
    }
  }
  parts.finish();
  bounds.finish();
}

void AicpuJoin::deliver_fused_ops(const Sorted<Bound>& bounds, Delivery& delivery) {
  kernels_.finish();
  std::map<PlaceId, std::int64_t> numbers;
  auto bound = bounds.cursor();
  for (auto kernel = kernels_.cursor(); kernel; kernel.advance()) {
    const TaskRun& task = kernel->run;
    const TextId name = background_.texts.value<Work>(task.work).name;
    if (!background_.texts[name].ends_with("AicpuKernel")) continue;
    CollectiveRun run{task.start, task.end, task.launch, -1, task.is_in_graph};
    for (; bound && std::pair(bound->kernel_stream, bound->noted) <= std::pair(task.stream, task.end);
         bound.advance()) {
      if (bound->kernel_stream == task.stream && bound->noted >= task.start)
        (bound->is_first ? run.start : run.end) = bound->time;
    }
    if (run.start < background_.settings.begin || run.end < run.start) continue;
    const Hash group = background_.aicpu_kernel_streams.at(stream_in(task.stream));
    const PlaceId thread = delivery.group_thread(device_in(task.stream), group, true);
    fused_groups_.emplace(device_in(task.stream), group);
    delivery.add_collective(thread, name, group, numbers[thread]++, 1, run);
  }
}

// Each stream is a plane. Plane 0 of a collective of HCCL has the host's own parts.
void AicpuJoin::deliver_parts(const Sorted<Part>& parts, Delivery& delivery, TrafficSums& traffic) const {
  std::map<PlaceId, std::map<StreamKey, std::int64_t>> planes;
  for (auto part = parts.cursor(); part; part.advance()) {
    const auto work = background_.texts.value<PartWork>(part->work);
    const bool is_fused = fused_groups_.contains({device_in(part->stream), work.group});
    const PlaceId thread = delivery.group_thread(device_in(part->stream), work.group, is_fused);
    auto& streams = planes[thread];
    const std::int64_t plane =
        streams.try_emplace(part->stream, std::ssize(streams) + (is_fused ? 0 : 1)).first->second;
    delivery.add_part(thread, plane, work, part->start, part->end);
    if (part->start >= background_.settings.begin)
      traffic.add(static_cast<std::uint32_t>(part->stream), work, part->start, part->end, false);
  }
  traffic.end_collective();
}

void AicpuJoin::finish(Delivery& delivery, TrafficSums& traffic) {
  Sorted<Part> parts(space_);
  Sorted<Bound> bounds(space_);
  find_runs(parts, bounds);
  deliver_fused_ops(bounds, delivery);
  if (!background_.settings.is_level0) deliver_parts(parts, delivery, traffic);
}

}  // namespace ada::capture::raw
