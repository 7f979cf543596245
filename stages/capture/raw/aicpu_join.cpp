#include "stages/capture/raw/aicpu_join.hpp"

#include <cstdlib>
#include <map>

#include "core/model/limits.hpp"

namespace ada::capture::raw {

void AicpuJoin::add(const AicpuNote& note) {
  if (note.subject != AicpuRecord::Subject::hccl_kernel) {
    notes_.add(note);
    return;
  }
  hccl_streams_.insert(note.stream);
  limits::threads.check(hccl_streams_.size());
}

void AicpuJoin::add(const TaskRun& run, bool is_submitted) {
  if (!is_submitted) {
    unsubmitted_.add({run.start, run.end, run.stream, run.task});
  } else if (metadata_.aicpu_kernel_streams.contains(stream_in(run.stream)) &&
             !hccl_streams_.contains(run.stream)) {
    kernels_.add(run);
  }
}

// Ids wrap, so a note is about the run of its id that is nearest in time.
void AicpuJoin::find_runs(Sorted<Part>& parts, Sorted<Bound>& bounds) {
  constexpr Nanos farthest = 60'000 * millisecond;  // a part may wait for a peer for long
  notes_.finish();
  unsubmitted_.finish();
  auto next = unsubmitted_.cursor();
  std::optional<Unsubmitted> earlier;
  std::int64_t without_run = 0;
  for (auto note = notes_.cursor(); note; note.advance()) {
    for (; next && next->key() <= std::tuple(note->stream, note->task, note->time); next.advance())
      earlier = *next;
    const auto distance = [&](const Unsubmitted& run) {
      return run.stream == note->stream && run.task == note->task ? std::abs(run.start - note->time)
                                                                  : forever;
    };
    const std::optional<Unsubmitted> run =
        next && (!earlier || distance(*next) < distance(*earlier)) ? *next : earlier;
    if (!run || distance(*run) > farthest) {
      if (note->time >= metadata_.settings.begin) ++without_run;
      continue;
    }
    const bool is_first = note->subject == AicpuRecord::Subject::first_part;
    if (note->subject == AicpuRecord::Subject::part) {
      parts.add({run->start, run->end, run->stream, note->part});
    } else {
      bounds.add({note->time, is_first ? run->start : run->end,
                  stream_key(device_in(run->stream), note->kernel_stream), is_first});
    }
  }
  context_.problems.add(file_problem(unjoined_records, without_run, Content::aicpu_parts,
                                     "has " + counted(without_run, "record") + " without a task"));
  parts.finish();
  bounds.finish();
}

void AicpuJoin::emit_fused_ops(const Sorted<Bound>& bounds) {
  kernels_.finish();
  auto bound = bounds.cursor();
  std::int64_t without_notes = 0;
  for (auto kernel = kernels_.cursor(); kernel; kernel.advance()) {
    const TaskRun& task = *kernel;
    const TextId name = metadata_.texts.value<Work>(task.work).name;
    if (!metadata_.texts[name].ends_with("AicpuKernel")) continue;
    if (notes_.size() == 0) {
      if (metadata_.settings.has_op_info() && task.start >= metadata_.settings.begin) ++without_notes;
      continue;
    }
    Window time{task.start, task.end};
    for (; bound && std::pair(bound->kernel_stream, bound->noted) <= std::pair(task.stream, task.end);
         bound.advance()) {
      if (bound->kernel_stream == task.stream && bound->noted >= task.start)
        (bound->is_first ? time.from : time.to) = bound->time;
    }
    if (time.from < metadata_.settings.begin || time.to < time.from) continue;
    const Group group{device_in(task.stream), metadata_.aicpu_kernel_streams.at(stream_in(task.stream)),
                      true};
    context_.emitter.add_collective(
        {time, task.launch, group, name, fused_ops_[group]++, 1, -1, task.is_in_graph});
  }
  context_.problems.add(lacking(Content::aicpu_parts, without_notes, "collective"));
  if (bounds.size() > 0 && metadata_.aicpu_kernel_streams.empty())
    context_.problems.add(lacking(Content::aicpu_groups, 1, "group"));
}

// Each stream is a plane. Plane 0 of a collective of HCCL has the host's own parts.
void AicpuJoin::emit_parts(const Sorted<Part>& parts) {
  std::map<Group, std::map<StreamKey, std::int64_t>> planes;
  for (auto part = parts.cursor(); part; part.advance()) {
    const auto work = metadata_.texts.value<PartWork>(part->work);
    const bool is_fused = fused_ops_.contains({device_in(part->stream), work.group, true});
    const Group group{device_in(part->stream), work.group, is_fused};
    auto& streams = planes[group];
    const std::int64_t plane =
        streams.try_emplace(part->stream, std::ssize(streams) + (is_fused ? 0 : 1)).first->second;
    context_.emitter.add_part(group, plane, work, part->start, part->end);
    if (part->start >= metadata_.settings.begin)
      context_.traffic.add(static_cast<std::uint32_t>(part->stream), work, part->start, part->end, false);
  }
  context_.traffic.end_collective();
}

void AicpuJoin::finish() {
  Sorted<Part> parts(context_.target.space);
  Sorted<Bound> bounds(context_.target.space);
  find_runs(parts, bounds);
  emit_fused_ops(bounds);
  if (!metadata_.settings.is_level0()) emit_parts(parts);
}

}  // namespace ada::capture::raw
