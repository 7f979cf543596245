#include "core/model/limits.hpp"
#include "core/text/hash.hpp"
#include "grammars/capture/gc_record.hpp"
#include "grammars/common/torch_names.hpp"
#include "stages/capture/raw/reading/decoder.hpp"
#include "stages/model/find_or_add.hpp"
#include "stages/timeline/records/records.hpp"

// The Decoder's part for the files of FRAMEWORK.
namespace ada::capture::raw {

// For records that are not written during the warm-up, and have no magic number.
bool Decoder::is_in_capture(Nanos start, Nanos end) const {
  return metadata_.is_possible(start, end) && !metadata_.is_long_before(start);
}

TextId Decoder::plain_name(std::string_view name) {
  return metadata_.texts.intern(torch::without_addresses(name.substr(0, limits::name_length.most), scratch_));
}

// Stacks are long and repeat, so each is reduced once.
TextId Decoder::user_frames_in(std::string_view stack, std::uint64_t hash) {
  constexpr std::size_t most_remembered = 8192;
  if (stack.empty()) return no_text;
  if (user_frames_.size() == most_remembered) user_frames_.clear();
  return find_or_add(user_frames_, hash, [&] { return metadata_.texts.intern(user_frames_of(stack)); });
}

bool Decoder::add_torch_op(std::string_view record) {
  const std::optional<TorchOpRecord> op = decode_torch_op(record);
  if (!op) return false;
  const Nanos start = clock_.time_of(op->start);
  const Nanos end = clock_.time_of(op->end);
  if (!is_in_capture(start, end)) return false;
  const std::uint64_t stack_hash = op->stack.empty() ? 0 : hash_of(op->stack);
  TorchOp& added = decoded.torch_ops.emplace_back(
      TorchOp{start, end, op->sequence, static_cast<std::uint32_t>(op->thread), plain_name(op->name),
              user_frames_in(op->stack, stack_hash), op->forward_thread == 0});
  if (!keeps_arguments_) return true;
  added.input_shapes = metadata_.texts.intern(op->input_shapes.substr(0, limits::name_length.most));
  added.input_types = metadata_.texts.intern(op->input_types.substr(0, limits::name_length.most));
  added.stack = op->stack;
  added.stack_hash = stack_hash;
  return true;
}

bool Decoder::add_queue_mark(std::string_view record) {
  const std::optional<QueueMarkRecord> mark = decode_queue_mark(record);
  const Nanos time = mark ? clock_.time_of(mark->time) : -1;
  if (!mark || !metadata_.is_possible(time, time)) return false;
  decoded.queue_marks.push_back({time, 0, mark->correlation, static_cast<std::uint32_t>(mark->thread),
                                 plain_name(mark->name), mark->is_dequeue, mark->is_end});
  return true;
}

bool Decoder::add_python_event(Fields record) {
  const std::optional<PythonEventRecord> event = decode_python_event(record);
  const Nanos time = event ? clock_.time_of(event->time) : -1;
  if (!event || !is_in_capture(time, time)) return false;
  if (!event->is_return && !dictionary_.python_names.has(event->key)) ++decoded.nameless;
  decoded.python_events.push_back(
      {time, 0, static_cast<std::uint32_t>(event->thread),
       event->is_return ? SharedNames::absent : dictionary_.python_names[event->key]});
  return true;
}

bool Decoder::add_memory_event(std::string_view record) {
  const std::optional<MemoryRecord> memory = decode_memory(record);
  const Nanos time = memory ? clock_.time_of(memory->time) : -1;
  if (!memory || !metadata_.is_possible(time, time)) return false;
  if (memory->is_on_npu) decoded.memory_events.push_back({time, 0, *memory});
  return true;
}

bool Decoder::add_pause(std::string_view record) {
  const gc::Record written = gc::parse_records(record).front();
  const Pause pause{clock_.time_of(written.start), clock_.time_of(written.end),
                    static_cast<std::uint32_t>(written.pid)};
  if (!is_in_capture(pause.start, pause.end)) return false;
  decoded.pauses.push_back(pause);
  return true;
}

}  // namespace ada::capture::raw
