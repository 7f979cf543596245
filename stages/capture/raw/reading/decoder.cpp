#include "stages/capture/raw/reading/decoder.hpp"

#include "grammars/capture/raw/codes.hpp"
#include "grammars/capture/timeline_names.hpp"

namespace ada::capture::raw {

void LogNumbers::append(const LogNumbers& later) {
  if (later.count == 0) return;
  if (count == 0) first = later.first;
  if (count > 0 && ((later.first.number - last.number) & 15U) > 1) ++gaps;
  if (count > 0 && later.first.time < last.time) ++steps_back;
  last = later.last;
  count += later.count;
  gaps += later.gaps;
  steps_back += later.steps_back;
}

void Decoder::decode(Piece& piece) {
  const Layout& layout = *piece.series().layout;
  const Settings& settings = metadata_.settings;
  device_ = piece.series().device;
  is_unaging_ = piece.series().is_unaging();
  clock_ = layout.folder == Folder::host ? settings.host_clock : settings.torch_clock;
  if (layout.folder == Folder::device) clock_ = settings.devices.at(device_).clock;
  decoded.log_numbers = {};
  decoded.nameless = 0;
  decoded.damaged = add_records(piece);
}

Damage Decoder::add_records(Piece& piece) {
  const Content content = piece.series().layout->content;
  if (content == Content::calls) return add_each<&Decoder::add_call>(piece);
  if (content == Content::markers) return add_each<&Decoder::add_marker>(piece);
  if (content == Content::logs) return add_each<&Decoder::add_log>(piece);
  if (content == Content::counters) return add_each<&Decoder::add_counters>(piece);
  if (content == Content::aicpu_parts) return add_each<&Decoder::add_aicpu_notes>(piece);
  if (content == Content::torch_ops) return add_each<&Decoder::add_torch_op>(piece);
  if (content == Content::queue_marks) return add_each<&Decoder::add_queue_mark>(piece);
  if (content == Content::python_events) return add_each<&Decoder::add_python_event>(piece);
  if (content == Content::memory) return add_each<&Decoder::add_memory_event>(piece);
  if (content == Content::pauses) return add_each<&Decoder::add_pause>(piece);
  return piece.for_each_record([&](std::string_view record) { return add_detail(content, record); });
}

// Counts a name that is not in the dictionary.
TextId Decoder::op_name(Hash hash) {
  if (hash == 0) return no_text;
  if (!dictionary_.names.has(hash)) ++decoded.nameless;
  return dictionary_.names[hash];
}

bool Decoder::add_call(Fields record) {
  const Header header = decode_header(record);
  const CallRecord fields = decode_call(record);
  if (header.time == 0) return true;  // it began before profiling did
  const bool is_of_hccl = header.level == Level::hccl;
  const bool is_launch = header.level == Level::node && header.type == launch_call;
  const bool names_op = is_launch || (header.level == Level::node && dictionary_.names.has(fields.item));
  // CANN does not name every type of call, but it always names this one.
  if (is_launch && !names_launches_) ++decoded.nameless;
  Call call{.start = clock_.time_of(header.time),
            .end = clock_.time_of(fields.is_one_edge() ? header.time : fields.end),
            .thread = header.thread,
            .name = is_of_hccl ? op_name(fields.item)
                               : dictionary_.types.find(type_key(header.level, header.type), header.type),
            .item = names_op ? op_name(fields.item) : no_text,
            .level = header.level,
            .is_on_main_stream = is_of_hccl && header.type == main_stream_call};
  if (header.level == Level::model) call.item = static_cast<std::uint32_t>(fields.item);
  if (!metadata_.is_possible(call.start, call.end)) return false;
  if (fields.is_one_edge()) {
    decoded.call_edges.push_back({call, header.length, fields.item});
  } else {
    decoded.calls.push_back(call);
  }
  return true;
}

bool Decoder::add_detail(Content content, Fields record) {
  const Texts& texts = metadata_.texts;
  const Header header = decode_header(record);
  Detail detail{clock_.time_of(header.time), header.thread};
  if (!metadata_.is_possible(detail.time, detail.time)) return false;
  if (content == Content::tracks) {
    const TrackRecord track = decode_track(record);
    RuntimeType type = dictionary_.runtime_type(track.type);
    if (track.flip == stream_destroyed &&
        (type.use == RuntimeType::Use::flip || type.use == RuntimeType::Use::unknown))
      type.use = RuntimeType::Use::stream_end;
    if (type.use == RuntimeType::Use::unknown) ++decoded.nameless;
    detail.what = Detail::Track{stream_key(track.device, track.stream),
                                track.task,
                                track.blocks,
                                type,
                                op_name(track.kernel),
                                track.mix_ratio};
  } else if (content == Content::nodes) {
    const NodeRecord node = decode_node(record);
    detail.what =
        Detail::Node{op_name(node.op), op_name(node.type), texts.intern(name_or_code(core_name, node.core)),
                     node.blocks, OpTraits::of(node, is_unaging_)};
  } else if (content == Content::tensors) {
    const Hash op = decode_tensors(record, scratch_);
    detail.what = Detail::Tensors{op == 0 ? no_text : dictionary_.names[op], texts.intern(scratch_)};
  } else if (content == Content::collectives) {
    const CollectiveRecord op = decode_collective(record);
    op_name(op.group);
    detail.what = Detail::Collective{
        op.group, payload_bytes(static_cast<std::int64_t>(op.count), collective_type_name(op.data_type))};
  } else if (content == Content::parts) {
    const PartRecord part = decode_part(record);
    op_name(part.name);
    detail.what = Detail::Part{part.context, texts.intern_value(PartWork::of(part, dictionary_))};
  } else {
    add_contexts(detail, header.level, record);
    return true;
  }
  decoded.details.push_back(detail);
  return true;
}

void Decoder::add_contexts(Detail detail, Level level, Fields record) {
  const Hash op = decode_contexts(record, contexts_);
  if (level == Level::hccl && contexts_.size() == 2) {
    detail.what = Detail::PartContexts{contexts_[0], contexts_[1]};
    decoded.details.push_back(detail);
  }
  if (level != Level::node) return;
  for (const std::uint32_t context : contexts_) {
    detail.what = Detail::OpContext{op == 0 ? no_text : dictionary_.names[op], context};
    decoded.details.push_back(detail);
  }
}

bool Decoder::add_marker(Fields record) {
  const MarkerRecord marker = decode_marker(record);
  if (marker.end <= marker.start) return true;  // an instant, which no report shows
  const Marker range{clock_.time_of(marker.start),
                     clock_.time_of(marker.end),
                     marker.id,
                     marker.thread,
                     metadata_.texts.intern(marker.text),
                     marker.segment};
  if (!metadata_.is_possible(range.start, range.end)) return false;
  decoded.markers.push_back(range);
  return true;
}

bool Decoder::add_log(Fields record) {
  const std::optional<LogRecord> log = decode_log(record, metadata_.has_wide_streams);
  const Nanos time = log ? clock_.time_of(log->time) : -1;
  if (!log || time < 0) return false;
  decoded.log_numbers.add({time, log_sequence(record)});
  decoded.logs.push_back({time, stream_key(device_, log->id.stream), log->id.task, log->context, log->thread,
                          log->edge, log->type});
  return true;
}

bool Decoder::add_counters(Fields record) {
  const std::optional<CounterRecord> counted = decode_counters(record, metadata_.has_wide_streams);
  const Settings& settings = metadata_.settings;
  if (!counted) return false;
  // At Level0 an export does not know that a kernel is mixed, and leaves out its other core.
  if (counted->has_overflowed || (counted->is_of_block && settings.is_level0())) return true;
  Counters counters{.time = clock_.time_of(counted->end),
                    .stream = stream_key(device_, counted->id.stream),
                    .task = counted->id.task,
                    .context = counted->context,
                    .is_of_sub_task = counted->is_of_sub_task,
                    .is_of_block = counted->is_of_block,
                    .is_of_cube = counted->is_of_cube || settings.has_one_core,
                    .counts = {static_cast<float>(counted->cycles)}};
  if (counters.time < 0) return false;
  const CoreSettings& core = counters.is_of_cube ? settings.cube : settings.vector;
  for (std::size_t event = 0; event < counted_events; ++event) {
    if (core.pipes[event] != CoreSettings::absent)
      counters.counts.busy[core.pipes[event]] += static_cast<float>(counted->counts[event]);
  }
  decoded.counters.push_back(counters);
  if (keeps_events_) decoded.events.push_back({counted->cycles, counted->counts});
  return true;
}

bool Decoder::add_aicpu_notes(Fields record) {
  bool is_valid = true;
  for (const AicpuRecord& note : decode_aicpu(record, metadata_.has_wide_streams)) {
    const Nanos time = clock_.time_of(note.time);
    is_valid = is_valid && metadata_.is_possible(time, time);
    if (!is_valid) continue;
    const TextId part = note.subject == AicpuRecord::Subject::part
                            ? metadata_.texts.intern_value(PartWork::of(note.part, dictionary_))
                            : no_text;
    decoded.aicpu_notes.push_back(
        {time, stream_key(device_, note.id.stream), note.id.task, note.kernel_stream, part, note.subject});
  }
  return is_valid;
}

}  // namespace ada::capture::raw
