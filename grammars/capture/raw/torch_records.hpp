#pragma once

#include <cstdint>
#include <optional>
#include <string_view>

#include "grammars/capture/raw/layouts.hpp"

// What torch_npu writes in FRAMEWORK. Each decoder gives nothing for a record that is not whole, or has a
// layout of no known release. Texts are borrowed.
namespace ada::capture::raw {

struct TorchOpRecord {
  std::uint64_t start;
  std::uint64_t end;
  std::uint64_t thread;
  std::int64_t sequence;  // the same for a forward op and its backward op; negative if there is none
  std::uint64_t forward_thread;
  std::string_view name;
  std::string_view input_types;  // these three are lists with semicolons
  std::string_view input_shapes;
  std::string_view stack;
};

std::optional<TorchOpRecord> decode_torch_op(std::string_view bytes);

struct QueueMarkRecord {
  std::uint64_t time;
  std::uint64_t thread;
  std::int64_t correlation;  // only an end has it for certain
  bool is_dequeue;
  bool is_end;
  std::string_view name;
};

std::optional<QueueMarkRecord> decode_queue_mark(std::string_view bytes);

struct PythonEventRecord {
  std::uint64_t time;
  std::uint64_t thread;
  std::uint64_t key;
  bool is_return;
};

std::optional<PythonEventRecord> decode_python_event(Fields record);

struct PythonNameRecord {
  std::uint64_t key;
  std::string_view name;
};

std::optional<PythonNameRecord> decode_python_name(std::string_view bytes);

// The class in the name of a module's call, which is "<class>######<object>". Nothing for a function.
std::optional<std::string_view> module_class_in(std::string_view name);

struct MemoryRecord {
  enum class Action : std::uint8_t { allocate, free, make_reusable };

  std::uint64_t time;
  std::uint64_t thread;
  std::uint64_t address;
  std::int64_t size;
  std::int64_t allocated;  // the totals after it
  std::int64_t reserved;
  std::uint8_t device;
  Action action;
  bool is_on_npu;
  bool is_workspace;
  bool is_external;  // not from torch_npu's own allocator
};

std::optional<MemoryRecord> decode_memory(std::string_view bytes);

// Whether the decoder of this content, which has tagged records, accepts the bytes.
bool is_torch_record(Content content, std::string_view bytes);

}  // namespace ada::capture::raw
