#include "grammars/capture/raw/host_records.hpp"

#include <algorithm>
#include <charconv>

#include "grammars/capture/raw/codes.hpp"

namespace ada::capture::raw {
namespace {

constexpr std::size_t header_size = 24;
constexpr std::size_t tensor_size = 44;
constexpr std::size_t first_dimension = 12;

// A tensor's dimensions end at the first 0, which is kept.
void pack_tensors(Fields first, std::size_t count, std::string& tensors) {
  tensors.clear();
  for (std::size_t i = 0; i < count; ++i) {
    const Fields tensor = first.from(i * tensor_size);
    std::size_t end = first_dimension;
    while (end < tensor_size && tensor.u32(end) != 0) end += 4;
    tensors.append(tensor.bytes(0, end)).append(4, '\0');
  }
}

std::string format_text(std::uint32_t code) {
  if (code == none) return "UNDEFINED";
  const std::string text = name_or_code(tensor_format_name, code & 0xFFU);
  const std::uint32_t variant = (code >> 8U) & 0xFFFFU;
  return variant == 0 ? text : text + ':' + std::to_string(variant);
}

}  // namespace

Hash decode_tensors(Fields record, std::string& tensors) {
  pack_tensors(record.from(36), std::min<std::size_t>(record.u32(32), 5), tensors);
  return record.u64(24);
}

Operands operands_of(std::string_view tensors) {
  Operands operands;
  const auto add = [](std::string& list, const std::string& item) { list.append(item) += ';'; };
  while (!tensors.empty()) {
    const Fields tensor(tensors.data());
    std::string shape;
    std::size_t at = first_dimension;
    for (; tensor.u32(at) != 0; at += 4)
      shape.append(shape.empty() ? "" : ",").append(std::to_string(tensor.u32(at)));
    tensors.remove_prefix(at + 4);
    if (tensor.u32(0) > 1) continue;
    const bool is_input = tensor.u32(0) == 0;
    add(is_input ? operands.input_shapes : operands.output_shapes, shape);
    add(is_input ? operands.input_types : operands.output_types,
        name_or_code(tensor_type_name, tensor.u32(8)));
    add(is_input ? operands.input_formats : operands.output_formats, format_text(tensor.u32(4)));
  }
  for (std::string* list : {&operands.input_shapes, &operands.input_types, &operands.input_formats,
                            &operands.output_shapes, &operands.output_types, &operands.output_formats}) {
    if (!list->empty()) list->pop_back();
  }
  return operands;
}

Hash decode_contexts(Fields record, std::vector<std::uint32_t>& contexts) {
  contexts.resize(std::min<std::size_t>(record.u32(32), 55));
  for (std::size_t i = 0; i < contexts.size(); ++i) contexts[i] = record.u32(36 + (4 * i));
  return record.u64(24);
}

CollectiveRecord decode_collective(Fields record) {
  constexpr std::uint32_t length_until_2024 = 20;  // the algorithm had 2 bytes then
  const std::size_t count_at = decode_header(record).length == length_until_2024 ? 28 : 34;
  return {record.u64(count_at + 8), record.u64(count_at), record.u8(25)};
}

PartRecord decode_part(Fields record) {
  return {.name = record.u64(24),
          .group = record.u64(40),
          .bytes = record.u64(112),
          .rank = record.u32(48),
          .peer = record.u32(52),
          .plane = record.u32(64),
          .context = record.u32(68),
          .link = record.u32(128),
          .is_sdma = record.u32(132) == 0,
          .is_rdma_payload = record.u32(136) == 1};
}

std::optional<GraphKernelRecord> decode_graph_kernel(std::string_view bytes, std::string& tensors) {
  if (bytes.size() < header_size) return std::nullopt;
  const Fields record(bytes.data());
  // CANN 8.5 has 48 bytes before the tensors, and later releases have 64.
  const bool is_of_cann_8_5 = decode_header(record).length % tensor_size == 48 % tensor_size;
  const std::size_t tensors_at = header_size + (is_of_cann_8_5 ? 48 : 64);
  if (bytes.size() < tensors_at) return std::nullopt;
  const std::size_t room = (bytes.size() - tensors_at) / tensor_size;
  pack_tensors(record.from(tensors_at), std::min<std::size_t>(record.u32(tensors_at - 4), room), tensors);
  return GraphKernelRecord{record.u32(24),
                           record.u32(28),
                           record.u32(32),
                           record.u32(36),
                           {record.u64(48), record.u32(40), record.u64(56), record.u16(44), record.u16(46),
                            record.u32(tensors_at - 8) != 0}};
}

MarkerRecord decode_marker(Fields record) {
  const std::string_view text = record.bytes(100, 156);
  return {record.u16(26), record.u32(40), record.u64(64),
          record.u64(72), record.u64(80), text.substr(0, text.find('\0'))};
}

std::optional<DictionaryLine> parse_dictionary_line(std::string_view line, bool is_of_types) {
  const auto take_number = [&](auto& number, char separator) {
    const auto [stop, error] = std::from_chars(line.data(), line.data() + line.size(), number);
    line.remove_prefix(static_cast<std::size_t>(stop - line.data()));
    if (error != std::errc() || !line.starts_with(separator)) return false;
    line.remove_prefix(1);
    return true;
  };
  if (line.find('\0') != std::string_view::npos) return std::nullopt;
  std::uint16_t level = 0;
  std::uint64_t key = 0;
  if ((is_of_types && !take_number(level, '_')) || !take_number(key, ':')) return std::nullopt;
  return DictionaryLine{Level{level}, key, line.substr(0, line.find_last_not_of(" \r") + 1)};
}

}  // namespace ada::capture::raw
