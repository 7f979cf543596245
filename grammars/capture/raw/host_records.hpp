#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "grammars/capture/raw/fields.hpp"

// What CANN reports on the host. Times are ticks of the host's clock, and a Hash is a key of its dictionary.
namespace ada::capture::raw {

using Hash = std::uint64_t;

// The layer of CANN that wrote a record. There are others.
enum class Level : std::uint16_t {
  unset = 0,
  runtime = 5000,
  hccl = 5500,
  node = 10'000,
  model = 15'000,
  acl = 20'000
};

struct Header {
  Level level;
  std::uint32_t type;
  std::uint32_t thread;
  std::uint32_t length;  // not all writers set it
  std::uint64_t time;
};

inline Header decode_header(Fields record) {
  return {Level{record.u16(2)}, record.u32(4), record.u32(8), record.u32(12), record.u64(16)};
}

// It starts at the header's time.
struct CallRecord {
  std::uint64_t end;
  Hash item;  // of a model, its id

  // Such a call comes as two records, and their headers' `length` is the id of a request.
  [[nodiscard]] bool is_one_edge() const { return end == ~std::uint64_t{0}; }
};

inline CallRecord decode_call(Fields record) { return {record.u64(24), record.u64(32)}; }

inline constexpr std::uint32_t launch_call = 5;              // a type of Level::node, whose item is an op
inline constexpr std::uint32_t collective_record = 10;       // a type of Level::node
inline constexpr std::uint32_t main_stream_call = 0x1'0001;  // a type of Level::hccl
inline constexpr std::uint16_t stream_destroyed = 0xFFFF;    // as a flip's number

// The runtime has put a task on a stream.
struct TrackRecord {
  std::uint16_t device;
  std::uint16_t stream;
  std::uint16_t task;
  std::uint16_t flip;
  std::uint64_t type;    // of Level::runtime
  Hash kernel;           // 0 if it is none, or the runtime is old
  std::uint16_t blocks;  // likewise
  std::uint8_t mix_ratio;
};

inline TrackRecord decode_track(Fields record) {
  const std::uint32_t length = decode_header(record).length;
  return {record.u16(24),
          record.u16(26),
          record.u16(28),
          record.u16(30),
          record.u64(32),
          length == 16 ? 0 : record.u64(40),
          length == 40 ? record.u16(48) : std::uint16_t{0},
          static_cast<std::uint8_t>(length == 40 ? record.u8(52) & 7U : 0)};
}

struct NodeRecord {
  Hash op;
  std::uint32_t core;
  Hash type;
  std::uint16_t blocks;
  std::uint16_t mix_ratio;  // of a mixed kernel: the blocks on its other kind of core, for each of `blocks`
  bool allows_hf32;
};

inline NodeRecord decode_node(Fields record) {
  return {record.u64(24), record.u32(32), record.u64(36),
          record.u16(44), record.u16(46), record.u32(48) != 0};
}

// Returns the op, and gives its tensors without the padding, so that equal ones are equal texts. An op with
// more than five has further records, whose tensors can be appended.
Hash decode_tensors(Fields record, std::string& tensors);

// As a kernel table spells them.
struct Operands {
  std::string input_shapes;
  std::string input_types;
  std::string input_formats;
  std::string output_shapes;
  std::string output_types;
  std::string output_formats;
};

Operands operands_of(std::string_view tensors);

// Of an op, the ids of its sub-tasks. Of Level::hccl, the first and the last. Returns the op.
Hash decode_contexts(Fields record, std::vector<std::uint32_t>& contexts);

struct CollectiveRecord {
  Hash group;
  std::uint64_t count;
  std::uint8_t data_type;
};

CollectiveRecord decode_collective(Fields record);

// A task of a collective.
struct PartRecord {
  Hash name;
  Hash group;
  std::uint64_t bytes;
  std::uint32_t rank;  // both within the group
  std::uint32_t peer;
  std::uint32_t plane;
  std::uint32_t context;
  std::uint32_t link;
  bool is_sdma;
  bool is_rdma_payload;
};

PartRecord decode_part(Fields record);

// A stream is given to a graph that is being captured, or that graph is destroyed.
struct GraphStreamRecord {
  bool is_destroyed;
  std::uint16_t stream;
  std::uint16_t original_stream;
  std::uint16_t model;
  std::uint16_t device;
};

inline GraphStreamRecord decode_graph_stream(Fields record) {
  return {record.u16(24) != 0, record.u16(26), record.u16(28), record.u16(30), record.u16(32)};
}

// A kernel of a graph that may have been captured before profiling began.
struct GraphKernelRecord {
  std::uint32_t model;
  std::uint32_t device;
  std::uint32_t stream;
  std::uint32_t task;
  NodeRecord node;
};

// Nothing if the record is too short.
std::optional<GraphKernelRecord> decode_graph_kernel(std::string_view bytes, std::string& tensors);

// The stream of the kernels that expand a group's collectives into parts, on the AI CPU.
struct AicpuGroupRecord {
  Hash group;
  std::uint32_t kernel_stream;
};

inline AicpuGroupRecord decode_aicpu_group(Fields record) { return {record.u64(24), record.u32(44)}; }

// A range or a mark that the program set with mstx. A long text has several records with one id.
struct MarkerRecord {
  std::uint16_t segment;
  std::uint32_t thread;
  std::uint64_t start;
  std::uint64_t end;
  std::uint64_t id;
  std::string_view text;
};

MarkerRecord decode_marker(Fields record);

// Whether the device's records have 15 bits for a stream.
inline bool decode_wide_streams(Fields record) { return record.u8(24) == 1; }

struct DictionaryLine {
  Level level;  // only of a type
  std::uint64_t key;
  std::string_view text;
};

// "<hash>:<text>", or "<level>_<type>:<text>".
std::optional<DictionaryLine> parse_dictionary_line(std::string_view line, bool is_of_types);

}  // namespace ada::capture::raw
