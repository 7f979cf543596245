#include "grammars/capture/raw/torch_records.hpp"

#include <array>

namespace ada::capture::raw {
namespace {

using TaggedTexts = std::array<std::string_view, 9>;  // by tag; later ones are of no use here

std::optional<TaggedTexts> tagged_texts(std::string_view bytes) {
  TaggedTexts texts;
  while (!bytes.empty()) {
    const Fields head(bytes.data());
    const std::optional<std::string_view> text = next_record(Framing::tagged, bytes);
    if (!text || head.u16(0) == 0) return std::nullopt;
    if (head.u16(0) < texts.size()) texts[head.u16(0)] = *text;
  }
  return texts;
}

std::optional<std::string_view> text_after(std::size_t fixed_size, std::string_view bytes) {
  if (bytes.size() < fixed_size) return std::nullopt;
  bytes.remove_prefix(fixed_size);
  return next_record(Framing::tagged, bytes);
}

}  // namespace

// The name is the first text, so its tag and its place tell the release.
std::optional<TorchOpRecord> decode_torch_op(std::string_view bytes) {
  if (bytes.size() < 63) return std::nullopt;
  const Fields record(bytes.data());
  const bool has_scope = record.u8(57) != 3;
  const std::size_t name_tag = has_scope ? record.u8(58) : 3;
  const std::optional<TaggedTexts> texts = tagged_texts(bytes.substr(has_scope ? 58 : 57));
  if (!texts || (name_tag != 2 && name_tag != 3)) return std::nullopt;
  const std::size_t stack_tag = has_scope ? 8 : 6;
  return TorchOpRecord{.start = record.u64(0),
                       .end = record.u64(8),
                       .thread = record.u64(32),
                       .sequence = record.i64(16),
                       .forward_thread = record.u64(48),
                       .name = (*texts)[name_tag],
                       .input_types = (*texts)[name_tag + 1],
                       .input_shapes = (*texts)[name_tag + 2],
                       .stack = (*texts)[stack_tag]};
}

std::optional<QueueMarkRecord> decode_queue_mark(std::string_view bytes) {
  const std::optional<std::string_view> name = text_after(40, bytes);
  const Fields record(bytes.data());
  if (!name || record.u64(8) > 3) return std::nullopt;
  return QueueMarkRecord{record.u64(0),      record.u64(24),         record.i64(16),
                         record.u64(8) >= 2, record.u64(8) % 2 == 1, *name};
}

std::optional<PythonEventRecord> decode_python_event(Fields record) {
  if (record.u8(32) > 3) return std::nullopt;
  return PythonEventRecord{record.u64(0), record.u64(8), record.u64(24), record.u8(32) % 2 == 1};
}

std::optional<PythonNameRecord> decode_python_name(std::string_view bytes) {
  const std::optional<std::string_view> name = text_after(8, bytes);
  return name ? std::optional(PythonNameRecord{Fields(bytes.data()).u64(0), *name}) : std::nullopt;
}

std::optional<std::string_view> module_class_in(std::string_view name) {
  const std::size_t end = name.find("######");
  return end == std::string_view::npos ? std::nullopt : std::optional(name.substr(0, end));
}

// Releases added fields in the middle, so the length tells which there are.
std::optional<MemoryRecord> decode_memory(std::string_view bytes) {
  using enum MemoryRecord::Action;
  constexpr std::uint8_t npu = 20;
  const std::size_t size = bytes.size();
  if (size != 58 && (size < 75 || size > 77)) return std::nullopt;
  const Fields record(bytes.data());
  const std::size_t device_at = size == 58 ? 40 : 56;
  const std::size_t action_at = size == 77 ? 59 : 58;
  if (size > 58 && record.u8(action_at) > 2) return std::nullopt;
  const MemoryRecord::Action by_sign = record.i64(16) < 0 ? free : allocate;
  return MemoryRecord{.time = record.u64(8),
                      .thread = record.u64(size - 16),
                      .address = record.u64(0),
                      .size = record.i64(16),
                      .allocated = record.i64(24),
                      .reserved = record.i64(32),
                      .device = record.u8(device_at + 1),
                      .action = size == 58 ? by_sign : MemoryRecord::Action{record.u8(action_at)},
                      .is_on_npu = record.u8(device_at) == npu,
                      .is_workspace = size == 77 && record.u8(58) == 1,
                      .is_external = size >= 76 && record.u8(action_at + 1) == 1};
}

bool is_torch_record(Content content, std::string_view bytes) {
  if (content == Content::torch_ops) return decode_torch_op(bytes).has_value();
  if (content == Content::queue_marks) return decode_queue_mark(bytes).has_value();
  return content == Content::memory ? decode_memory(bytes).has_value()
                                    : decode_python_name(bytes).has_value();
}

}  // namespace ada::capture::raw
