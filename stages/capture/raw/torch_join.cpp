#include "stages/capture/raw/torch_join.hpp"

#include <algorithm>
#include <map>
#include <set>

#include "core/model/limits.hpp"
#include "grammars/common/torch_names.hpp"
#include "stages/capture/span_meanings.hpp"
#include "stages/model/find_or_add.hpp"

namespace ada::capture::raw {
namespace {

// As in an export, where each item of a list has a line.
std::string with_line_ends(std::string_view list) {
  std::string text;
  for (const char letter : list) text.append(1, letter).append(letter == ';' ? "\r\n" : "");
  return text.substr(0, limits::name_length.most);
}

}  // namespace

TorchJoin::OpKind TorchJoin::add_op_kind(const TorchOp& op, std::string_view stack) {
  const Texts& texts = metadata_.texts;
  const std::string_view innermost = timeline_.add_user_frames(texts[op.user_frames]);
  NameId arguments = no_name;
  if (context_.target.details.arguments) {
    const std::array values{with_line_ends(texts[op.input_shapes]), with_line_ends(texts[op.input_types]),
                            with_line_ends(stack)};
    arguments = timeline_.catalog->add_arguments(std::array{Argument{"Input Dims", values[0]},
                                                            Argument{"Input type", values[1]},
                                                            Argument{"Call stack", values[2]}});
  }
  const std::string_view name = texts[op.name];
  const PlaceId thread = context_.emitter.host_thread(op.thread);
  return {timeline_.add_kind(thread, framework_call(name, op.sequence >= 0, innermost), arguments), thread,
          torch::step_of_marker(name), &ends_[op.thread]};
}

const TorchJoin::OpKind& TorchJoin::op_kind(const TorchOp& op, std::uint64_t stack_hash) {
  const std::tuple key(op.thread, op.name, op.user_frames, op.input_shapes, op.input_types, stack_hash,
                       op.sequence >= 0);
  if (const auto known = op_kinds_.find(key); known != op_kinds_.end()) return known->second;
  if (stack_hash != 0 && !stacks_.admits(op.stack)) return op_kind(op, 0);
  return op_kinds_[key] = add_op_kind(op, stack_hash == 0 ? "" : op.stack);
}

void TorchJoin::add(const TorchOp& op) {
  const OpKind& kind = op_kind(op, op.stack_hash);
  Nanos& latest = kind.step ? kind.ends->step : kind.ends->op;
  latest = std::max(latest, op.end);
  timeline_.add_span(op.start, op.end, kind.id);
  if (kind.step) timeline_.widen_step(*kind.step, {op.start, op.end});
  if (op.sequence >= 0) numbered_.add({op.sequence, op.start, kind.thread, op.is_forward});
  if (memory_) memory_->add(op);
}

void TorchJoin::add(const Pause& pause) {
  const auto add_kind = [&] { return add_gc_kind(timeline_, pause.process); };
  timeline_.add_span(pause.start, pause.end, find_or_add(pause_kinds_, pause.process, add_kind));
}

// Ops that need no gradient have the number of the next one that does, so of each number the latest counts.
void TorchJoin::link_backward(Sorted<Numbered> ops) {
  ops.finish();
  for (auto op = ops.cursor(); op;) {
    const std::int64_t sequence = op->sequence;
    std::optional<LinkPoint> forward;
    std::optional<LinkPoint> backward;
    for (; op && op->sequence == sequence; op.advance())
      (op->is_forward ? forward : backward) = {static_cast<std::uint64_t>(sequence), op->start, op->thread};
    if (!forward || !backward) continue;
    timeline_.backward.sources.add(*forward);
    timeline_.backward.targets.add(*backward);
  }
}

void TorchJoin::pair_marks(Sorted<QueueMark> marks, Sorted<QueueSpan>& spans) {
  boost::unordered_flat_map<std::tuple<std::uint32_t, TextId, bool>, Nanos> starts;
  std::set<std::uint32_t> threads;
  std::int64_t unpaired = 0;
  marks.finish();
  for (auto mark = marks.cursor(); mark; mark.advance()) {
    const std::tuple key(mark->thread, mark->name, mark->is_dequeue);
    // A thread may be in the middle of a task when profiling begins.
    const bool is_first = threads.insert(mark->thread).second;
    if (!mark->is_end) {
      if (!starts.insert_or_assign(key, mark->time).second) ++unpaired;
      limits::open_spans.check(starts.size());
    } else if (const auto start = starts.find(key); start == starts.end()) {
      if (!is_first) ++unpaired;
    } else {
      spans.add({mark->correlation, {start->second, mark->time}, mark->thread, mark->name, mark->is_dequeue});
      starts.erase(start);
    }
  }
  unpaired += std::ssize(starts);
  context_.problems.add(
      file_problem(unpaired_records, unpaired, Content::queue_marks, "lacks " + counted(unpaired, "mark")));
}

// An aclnn task is always enqueued by an op, so one that comes after the last op shows that ops are lost.
bool TorchJoin::lacks_op(const QueueSpan& enqueue, TextId task) {
  const ThreadEnds& ends = ends_[enqueue.thread];
  return ends.op >= 0 && enqueue.span.from > std::max(ends.op, ends.step) &&
         metadata_.texts[task].starts_with("aclnn");
}

// Only a dequeue knows its task's name.
void TorchJoin::emit_queue(Sorted<QueueSpan> spans) {
  boost::unordered_flat_map<std::tuple<std::uint32_t, TextId, bool>, KindId> kinds;
  std::optional<QueueSpan> dequeue;
  std::int64_t without_op = 0;
  spans.finish();
  for (auto next = spans.cursor(); next; next.advance()) {
    const auto [correlation, span, number, own_name, is_dequeue] = *next;
    if (is_dequeue) {
      dequeue = *next;
      ends_[number].dequeue = std::max(ends_[number].dequeue, span.to);
    }
    const bool has_dequeue = dequeue && dequeue->correlation == correlation;
    const PlaceId thread = context_.emitter.host_thread(number);
    const KindId kind = find_or_add(kinds, {number, has_dequeue ? dequeue->name : no_text, is_dequeue}, [&] {
      std::string name = next->is_dequeue ? "Dequeue" : "Enqueue";
      if (has_dequeue) name.append("@").append(metadata_.texts[dequeue->name]);
      return timeline_.add_kind(thread, queue_call(name, !next->is_dequeue));
    });
    timeline_.add_span(span.from, span.to, kind);
    (is_dequeue ? timeline_.dequeues : timeline_.enqueues).add({correlation, span.from, span.to, thread});
    if (!has_dequeue || is_dequeue) continue;
    if (memory_) memory_->add_dequeue(dequeue->span, dequeue->thread, {span.from, number});
    without_op += lacks_op(*next, dequeue->name) ? 1 : 0;
  }
  context_.problems.add(lacking(Content::torch_ops, without_op, "op"));
}

void TorchJoin::emit_ranges(Sorted<Marker> markers) {
  std::map<std::pair<std::uint32_t, std::string>, KindId> kinds;
  markers.finish();
  for (auto marker = markers.cursor(); marker;) {
    const Marker first = *marker;
    std::string text(metadata_.texts[first.text]);
    const auto goes_on = [&] {
      return marker->segment > 0 && marker->id == first.id && marker->thread == first.thread &&
             marker->start == first.start;
    };
    for (marker.advance(); marker && goes_on(); marker.advance()) {
      if (text.size() < limits::name_length.most) text += metadata_.texts[marker->text];
    }
    if (first.start < metadata_.settings.begin) continue;
    const auto add_kind = [&] {
      return timeline_.add_kind(context_.emitter.host_thread(first.thread), mstx_range(text));
    };
    timeline_.add_span(first.start, first.end, find_or_add(kinds, {first.thread, text}, add_kind));
  }
}

// A step is written when it ends, so it is the first to be lost from a file that is cut.
void TorchJoin::check_last_step() const {
  if (std::ssize(timeline_.host_steps) >= metadata_.settings.torch.active_steps) return;
  for (const auto& [thread, ends] : ends_) {
    if (ends.step >= 0 && ends.op > ends.step) context_.problems.add(lacking(Content::torch_ops, 1, "step"));
  }
}

// With the task queue, all launches are on its thread, which runs no op. Without it, they are within ops.
Nanos TorchJoin::end_of_dequeues(std::uint32_t thread) const {
  if (const auto ends = ends_.find(thread); ends != ends_.end())
    return ends->second.dequeue < 0 ? forever : ends->second.dequeue;
  const Listing& listing = metadata_.listing;
  return listing.has(Content::torch_ops) && !listing.has(Content::queue_marks) ? -1 : forever;
}

void TorchJoin::finish() {
  stacks_.warn(context_.target.recording);
  check_last_step();
  link_backward(std::move(numbered_));
  Sorted<QueueSpan> queue(context_.target.space);
  pair_marks(std::move(marks_), queue);
  emit_queue(std::move(queue));
  emit_python_frames(std::move(python_events_), context_);
  emit_ranges(std::move(markers_));
  if (memory_) memory_->finish(context_.target.memory);
  memory_.reset();
}

}  // namespace ada::capture::raw
