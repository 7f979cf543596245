#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string_view>

#include "grammars/capture/raw/fields.hpp"

// Which file holds which records, and where a record begins in it.
namespace ada::capture::raw {

// In the order of reading: what tells how to read others comes first.
enum class Content : std::uint8_t {
  names,
  type_names,
  stream_width,
  python_names,
  calls,
  tracks,
  nodes,
  tensors,
  contexts,
  collectives,
  parts,
  graph_streams,
  graph_kernels,
  long_graph_kernels,
  aicpu_groups,
  markers,
  logs,
  counters,
  flips,
  frequencies,
  aicpu_parts,
  torch_ops,
  queue_marks,
  python_events,
  memory,
  pauses
};

enum class Folder : std::uint8_t { host, device, framework };

enum class Framing : std::uint8_t {
  fixed,
  lines,
  tagged,  // a tag and a length, and then that many bytes
  headed   // the host's header, which has the length of what follows
};

struct Layout {
  Content content;
  Folder folder;
  std::string_view name;  // of its files, without what tells them apart
  Framing framing;
  std::size_t size = 0;     // of a fixed record
  std::uint16_t magic = 0;  // 0 if its records have none
  std::size_t magic_at = 0;

  [[nodiscard]] bool has_magic(const char* record) const {
    return magic == 0 || Fields(record).u16(magic_at) == magic;
  }
};

struct SliceName {
  const Layout* layout;
  std::string_view series;  // the name without its number
  std::uint32_t number;
};

const Layout& layout_of(Content content);

// Nothing for a file that is not read, such as the system's samples or a mark that a slice is done.
std::optional<SliceName> parse_slice_name(Folder folder, std::string_view name);

// Whether the file has calls, tasks or frames in an older layout, which is not known here.
bool is_of_older_layout(std::string_view name);

// Whether most of the fixed records in `bytes`, counted from its start, have their magic number. The zeros
// that a crash leaves in a file do not count.
bool begins_with_record(const Layout& layout, std::string_view bytes);

// The length of the whole records at the start of `bytes`, for any framing but the fixed one. It ends before
// a header that is damaged.
std::size_t whole_length(const Layout& layout, std::string_view bytes);

// After damage to tagged or headed records, the first offset in `bytes` with two valid records in a row. With
// `is_end`, one is enough if it is the last.
std::optional<std::size_t> find_record(const Layout& layout, std::string_view bytes, bool is_end);

// Takes the first record off `bytes`, without its line end or its tag and length. Nothing if it is not whole.
std::optional<std::string_view> next_record(Framing framing, std::string_view& bytes);

}  // namespace ada::capture::raw
