#pragma once

#include <array>
#include <cstdint>
#include <tuple>
#include <variant>

#include "core/time/time.hpp"
#include "grammars/capture/raw/device_records.hpp"
#include "grammars/capture/raw/torch_records.hpp"
#include "stages/capture/raw/reading/settings.hpp"
#include "stages/capture/raw/reading/texts.hpp"
#include "stages/sort/external_sorter.hpp"

// Raw records with their times and names worked out, and without what no report needs. Each is sorted by its
// key(), as the files promise no order.
namespace ada::capture::raw {

struct OwnKey {
  auto operator()(const auto& record) const { return record.key(); }
};

template <class Record>
using Sorted = ExternalSorter<Record, ByKey<OwnKey{}>>;

// A device and one of its streams.
enum class StreamKey : std::uint32_t {};

constexpr StreamKey stream_key(std::uint16_t device, std::uint16_t stream) {
  return StreamKey{(std::uint32_t{device} << 16U) | stream};
}
constexpr std::uint16_t device_in(StreamKey key) {
  return static_cast<std::uint16_t>(static_cast<std::uint32_t>(key) >> 16U);
}
constexpr std::uint16_t stream_in(StreamKey key) { return static_cast<std::uint16_t>(key); }

// Of CANN.
struct Call {
  Nanos start;
  Nanos end;
  std::uint32_t thread;
  TextId name;
  TextId item;  // the op of Level::node; of Level::model, the model's number and no text
  Level level;
  bool is_on_main_stream;  // of Level::hccl

  // Outer calls first.
  [[nodiscard]] auto key() const { return std::tuple(start, -end, -static_cast<int>(level)); }
};

// The start or the end of a call that has two records.
struct CallEdge {
  Call call;
  std::uint32_t request;
  Hash item;

  [[nodiscard]] Nanos key() const { return call.start; }
};

// What a part of a collective does. Many share one, by its TextId.
struct PartWork {
  Hash group;
  std::uint64_t bytes;
  TextId name;
  std::uint32_t rank;
  std::uint32_t peer;
  std::uint32_t plane;
  std::uint32_t link;
  std::uint16_t is_sdma;
  std::uint16_t is_rdma_payload;

  static PartWork of(const PartRecord& part, const Dictionary& dictionary) {
    return {part.group,
            part.bytes,
            dictionary.names[part.name],
            part.rank,
            part.peer,
            part.plane,
            part.link,
            static_cast<std::uint16_t>(part.is_sdma),
            static_cast<std::uint16_t>(part.is_rdma_payload)};
  }
};

// What only the vendor's kernel table shows of an op.
struct OpTraits {
  enum class State : std::uint8_t { unknown, is_static, is_dynamic };

  std::uint16_t mix_ratio = 0;
  State state = State::unknown;
  std::uint8_t allows_hf32 = 0;  // known if the state is

  static OpTraits of(const NodeRecord& node, bool has_static_shape) {
    return {node.mix_ratio, has_static_shape ? State::is_static : State::is_dynamic,
            static_cast<std::uint8_t>(node.allows_hf32)};
  }
};

// A record that belongs to the call within which its thread wrote it.
struct Detail {
  struct Track {
    StreamKey stream;
    std::uint16_t task;
    std::uint16_t blocks;
    RuntimeType type;
    TextId kernel;
    std::uint8_t mix_ratio;
  };
  struct Node {
    TextId op;
    TextId type;
    TextId core;
    std::uint32_t blocks;
    OpTraits traits;
  };
  struct Tensors {
    TextId op;
    TextId tensors;
  };
  struct OpContext {
    TextId op;
    std::uint32_t context;
  };
  struct Collective {
    Hash group;
    std::int64_t bytes;
  };
  struct PartContexts {
    std::uint32_t first;
    std::uint32_t last;
  };
  struct Part {
    std::uint32_t context;
    TextId work;
  };

  Nanos time;
  std::uint32_t thread;
  std::uint32_t place;  // those of one instant keep the order of their file
  std::variant<Track, Node, Tensors, OpContext, Collective, PartContexts, Part> what;

  [[nodiscard]] auto key() const { return std::pair(time, place); }
};

// What a task does. Many share one, by its TextId.
struct Work {
  TextId name;
  TextId type;  // these four of a kernel, above Level0; of a collective's kernel, `type` is its name
  TextId core;
  TextId tensors;
  std::uint32_t blocks;
  std::uint32_t is_kernel;
  OpTraits traits;
  std::uint32_t model = none;  // the graph that it is in
};

struct Log {
  Nanos time;
  StreamKey stream;
  std::uint16_t task;
  std::uint16_t context;
  std::uint16_t thread;
  Edge edge;
  std::uint8_t type;

  [[nodiscard]] auto key() const { return std::tuple(stream, time, edge); }
};

struct CoreCounts {
  float cycles = 0;
  std::array<float, pipe_names.size()> busy{};
};

struct Counters {
  Nanos time;
  StreamKey stream;
  std::uint16_t task;
  std::uint16_t context;
  bool is_of_sub_task;
  bool is_of_block;
  bool is_of_cube;
  CoreCounts counts;
  std::uint32_t events = 0;  // see RawDetailRows::keep_events()

  [[nodiscard]] auto key() const { return std::pair(stream, time); }
};

struct TorchOp {
  Nanos start;
  Nanos end;
  std::int64_t sequence;
  std::uint32_t thread;
  TextId name;
  TextId user_frames;  // see user_frames_of()
  bool is_forward;

  // These are empty unless a report shows arguments.
  TextId input_shapes;
  TextId input_types;
  std::string_view stack;  // in the bytes of its piece
  std::uint64_t stack_hash;
};

struct QueueMark {
  Nanos time;
  std::uint64_t place;
  std::int64_t correlation;
  std::uint32_t thread;
  TextId name;
  bool is_dequeue;
  bool is_end;

  [[nodiscard]] auto key() const { return std::pair(time, place); }
};

struct PythonEvent {
  Nanos time;
  std::uint64_t place;
  std::uint32_t thread;
  TextId name;  // absent for a return

  [[nodiscard]] auto key() const { return std::pair(time, place); }
};

struct MemoryEvent {
  Nanos time;
  std::uint64_t place;
  MemoryRecord record;

  [[nodiscard]] auto key() const { return std::pair(time, place); }
};

}  // namespace ada::capture::raw
