#include "stages/capture/raw/torch_join.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <map>

#include "core/model/limits.hpp"
#include "grammars/common/torch_names.hpp"
#include "stages/capture/raw/python_frames.hpp"
#include "stages/capture/span_meanings.hpp"

namespace ada::capture::raw {
namespace {

// As in an export, where each item of a list has a line.
std::string with_line_ends(std::string_view list) {
  std::string text;
  for (const char letter : list) text.append(1, letter).append(letter == ';' ? "\r\n" : "");
  return text.substr(0, limits::name_length.most);
}

}  // namespace

TorchJoin::TorchJoin(const Background& background, const ImportTarget& target, Delivery& delivery)
    : background_(background),
      target_(target),
      timeline_(target.timeline),
      delivery_(delivery),
      numbered_(target.space),
      marks_(target.space),
      python_events_(target.space),
      markers_(target.space) {
  if (background.listing.has(Content::memory)) memory_.emplace(background, target.space);
}

TorchJoin::OpKind TorchJoin::add_op_kind(const TorchOp& op) {
  const Texts& texts = background_.texts;
  std::string_view innermost;
  for_each_frame(texts[op.kind.user_frames], [&](std::string_view frame) {
    if (innermost.empty()) innermost = frame;
    timeline_.user_files.emplace(torch::file_of_frame(frame));
  });
  NameId arguments = no_name;
  if (op.kind.arguments != no_text) {
    const auto [shapes, types, stack] = texts.value<TorchOp::Arguments>(op.kind.arguments);
    const std::array values{with_line_ends(texts[shapes]), with_line_ends(texts[types]),
                            with_line_ends(texts[stack])};
    arguments = timeline_.catalog->add_arguments(std::array{Argument{"Input Dims", values[0]},
                                                            Argument{"Input type", values[1]},
                                                            Argument{"Call stack", values[2]}});
  }
  const std::string_view name = texts[op.kind.name];
  const PlaceId thread = delivery_.host_thread(op.kind.thread);
  return {timeline_.add_kind(thread, framework_call(name, op.sequence >= 0, innermost), arguments), thread,
          torch::step_of_marker(name)};
}

void TorchJoin::add(const TorchOp& op) {
  const auto [known, is_new] = op_kinds_.try_emplace(
      {op.kind.thread, op.kind.name, op.kind.user_frames, op.kind.arguments, op.sequence >= 0});
  if (is_new) known->second = add_op_kind(op);
  const OpKind& kind = known->second;
  timeline_.add_span(op.start, op.end, kind.id);
  if (kind.step)
    timeline_.host_steps.try_emplace(*kind.step, Window{forever, 0}).first->second.widen({op.start, op.end});
  if (op.sequence >= 0) numbered_.add({op.sequence, op.start, kind.thread, op.is_forward});
  if (memory_) memory_->add(op);
}

void TorchJoin::add(const Pause& pause) {
  const auto [kind, is_new] = pause_kinds_.try_emplace(pause.process);
  if (is_new)
    kind->second = timeline_.add_kind(timeline_.collector_thread(pause.process),
                                      OtherSpan{"GC", OtherSpan::Role::gc_pause});
  timeline_.add_span(pause.start, pause.end, kind->second);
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
  std::int64_t unpaired = 0;
  marks.finish();
  for (auto mark = marks.cursor(); mark; mark.advance()) {
    const std::tuple key(mark->thread, mark->name, mark->is_dequeue);
    if (!mark->is_end) {
      if (!starts.insert_or_assign(key, mark->time).second) ++unpaired;
      limits::open_spans.check(starts.size());
    } else if (const auto start = starts.find(key); start == starts.end()) {
      ++unpaired;
    } else {
      spans.add({mark->correlation, {start->second, mark->time}, mark->thread, mark->name, mark->is_dequeue});
      starts.erase(start);
    }
  }
  target_.dump.problems.add(unpaired_records, 0, unpaired + std::ssize(starts));
}

// Only a dequeue knows its task's name.
void TorchJoin::deliver_queue(Sorted<QueueSpan> spans) {
  boost::unordered_flat_map<std::tuple<std::uint32_t, TextId, bool>, KindId> kinds;
  std::optional<QueueSpan> dequeue;
  spans.finish();
  for (auto next = spans.cursor(); next; next.advance()) {
    const auto [correlation, span, number, own_name, is_dequeue] = *next;
    if (is_dequeue) dequeue = *next;
    const bool has_dequeue = dequeue && dequeue->correlation == correlation;
    const PlaceId thread = delivery_.host_thread(number);
    const auto [kind, is_new] =
        kinds.try_emplace({number, has_dequeue ? dequeue->name : no_text, is_dequeue});
    if (is_new) {
      const std::string name = has_dequeue ? fmt::format("{}@{}", is_dequeue ? "Dequeue" : "Enqueue",
                                                         background_.texts[dequeue->name])
                                           : "Enqueue";
      kind->second =
          timeline_.add_kind(thread, torch_call(is_dequeue ? TorchSpan::dequeue : TorchSpan::enqueue, name));
    }
    timeline_.add_span(span.from, span.to, kind->second);
    (is_dequeue ? timeline_.dequeues : timeline_.enqueues).add({correlation, span.from, span.to, thread});
    if (memory_ && has_dequeue && !is_dequeue)
      memory_->add_dequeue(dequeue->span, dequeue->thread, {span.from, number});
  }
}

void TorchJoin::deliver_ranges(Sorted<Marker> markers) {
  std::map<std::pair<std::uint32_t, std::string>, KindId> kinds;
  markers.finish();
  for (auto marker = markers.cursor(); marker;) {
    const Marker first = *marker;
    std::string text(background_.texts[first.text]);
    const auto goes_on = [&] {
      return marker->segment > 0 && marker->id == first.id && marker->thread == first.thread &&
             marker->start == first.start;
    };
    for (marker.advance(); marker && goes_on(); marker.advance()) {
      if (text.size() < limits::name_length.most) text += background_.texts[marker->text];
    }
    if (first.start < background_.settings.begin) continue;
    const auto [kind, is_new] = kinds.try_emplace({first.thread, text});
    if (is_new) kind->second = timeline_.add_kind(delivery_.host_thread(first.thread), mstx_range(text));
    timeline_.add_span(first.start, first.end, kind->second);
  }
}

void TorchJoin::finish() {
  link_backward(std::move(numbered_));
  Sorted<QueueSpan> queue(target_.space);
  pair_marks(std::move(marks_), queue);
  deliver_queue(std::move(queue));
  deliver_python_frames(std::move(python_events_), background_.texts, delivery_, timeline_);
  deliver_ranges(std::move(markers_));
  if (memory_) memory_->finish(target_.memory);
  memory_.reset();
}

}  // namespace ada::capture::raw
