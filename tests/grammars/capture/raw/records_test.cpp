#include <doctest/doctest.h>

#include <string>

#include "grammars/capture/raw/device_records.hpp"
#include "grammars/capture/raw/layouts.hpp"
#include "grammars/capture/raw/torch_records.hpp"

namespace ada::capture::raw {
namespace {

std::string with_field(std::string bytes, std::size_t offset, std::size_t size, std::uint64_t value) {
  for (std::size_t i = 0; i < size; ++i) bytes.at(offset + i) = static_cast<char>(value >> (8 * i));
  return bytes;
}

std::string tagged(std::uint16_t tag, const std::string& text) {
  return with_field(with_field(std::string(6, '\0'), 0, 2, tag), 2, 4, text.size()) + text;
}

TEST_CASE("the two words of a device's record give a stream and a task in five ways") {
  CHECK(task_id_in(0x0805, 0xBEEF, false) == TaskId{5, 0xBEEF});
  CHECK(task_id_in(0xB005, 0xFEEF, false) == TaskId{5, 0xBEEF});
  CHECK(task_id_in(0x2EEF, 0xB005, false) == TaskId{5, 0xBEEF});
  CHECK(task_id_in(0x1234, 0xBEEF, true) == TaskId{0x1234, 0xBEEF});
  CHECK(task_id_in(0xBEEF, 0x9234, true) == TaskId{0x1234, 0xBEEF});
  CHECK(task_id_in(0x9234, 0xBEEF, true, 4) == TaskId{0x1234, 0xBEEF});
}

TEST_CASE("a slice is known by its whole name") {
  const auto content = [](Folder folder, std::string_view name) {
    const std::optional<SliceName> slice = parse_slice_name(folder, name);
    return slice ? std::optional(std::pair(slice->layout->content, slice->number)) : std::nullopt;
  };
  CHECK(content(Folder::host, "unaging.compact.task_track.slice_12") == std::pair(Content::tracks, 12U));
  CHECK(content(Folder::device, "stars_soc.data.3.slice_0") == std::pair(Content::logs, 0U));
  CHECK(!content(Folder::device, "stars_soc.data.3.slice_0.done"));
  CHECK(!content(Folder::device, "stars_soc_profile.data.3.slice_0"));
  CHECK(!content(Folder::host, "stars_soc.data.3.slice_0"));
}

TEST_CASE("an op of each release of torch_npu has its name, its shapes and its stack") {
  const std::string fixed(57, '\0');
  for (const std::string& bytes : {fixed + tagged(3, "aten::mm") + tagged(5, "2,3") + tagged(6, "a.py(1): f"),
                                   fixed + '\0' + tagged(3, "aten::mm") + tagged(5, "2,3") +
                                       tagged(6, "other") + tagged(8, "a.py(1): f"),
                                   fixed + '\1' + tagged(2, "aten::mm") + tagged(4, "2,3") +
                                       tagged(8, "a.py(1): f") + tagged(40, "later")}) {
    const TorchOpRecord op = decode_torch_op(bytes).value_or(TorchOpRecord{});
    CHECK(op.name == "aten::mm");
    CHECK(op.input_shapes == "2,3");
    CHECK(op.stack == "a.py(1): f");
    CHECK(!decode_torch_op(std::string_view(bytes).substr(0, bytes.size() - 1)));
  }
  CHECK(!decode_torch_op(fixed + '\0' + tagged(7, "aten::mm")));
}

TEST_CASE("a memory record's length tells where its fields are") {
  for (const auto& [size, device_at, action_at] :
       {std::array<std::size_t, 3>{77, 56, 59}, {76, 56, 58}, {75, 56, 58}, {58, 40, 0}}) {
    std::string bytes = with_field(std::string(size, '\0'), 16, 8, static_cast<std::uint64_t>(-512));
    bytes =
        with_field(with_field(with_field(bytes, device_at, 2, 0x0314), action_at, 1, 1), size - 16, 8, 41);
    const MemoryRecord record = decode_memory(bytes).value_or(MemoryRecord{});
    CHECK(record.is_on_npu);
    CHECK(record.device == 3);
    CHECK(record.thread == 41);
    CHECK(record.action == MemoryRecord::Action::free);
  }
  CHECK(!decode_memory(std::string(78, '\0')));
}

TEST_CASE("a collective's record of 2024 has its count and its group earlier") {
  const std::string old =
      with_field(with_field(with_field(std::string(64, '\0'), 12, 4, 20), 28, 8, 1024), 36, 8, 77);
  CHECK(decode_collective(Fields(old.data())).count == 1024);
  CHECK(decode_collective(Fields(old.data())).group == 77);
}

TEST_CASE("a dictionary's line is split at its first colon") {
  CHECK(parse_dictionary_line("18446744073709551615:aten::mm\r", false).value_or(DictionaryLine{}).text ==
        "aten::mm");
  CHECK(parse_dictionary_line("5000_66:KERNEL_AIVEC", true).value_or(DictionaryLine{}).level ==
        Level::runtime);
  CHECK(!parse_dictionary_line("IVEC", true));
}

}  // namespace
}  // namespace ada::capture::raw
