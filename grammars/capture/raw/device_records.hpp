#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <vector>

#include "grammars/capture/raw/fields.hpp"
#include "grammars/capture/raw/host_records.hpp"

// What the scheduler and the AI CPU of a device report. Times are ticks of that device's clock.
namespace ada::capture::raw {

struct TaskId {
  std::uint16_t stream;
  std::uint16_t task;

  bool operator==(const TaskId&) const = default;
};

// The two words hold a stream and a task in one of five ways.
constexpr TaskId task_id_in(unsigned first, unsigned second, bool has_wide_streams, unsigned queue_type = 0) {
  const auto id = [](unsigned stream, unsigned task) {
    return TaskId{static_cast<std::uint16_t>(stream), static_cast<std::uint16_t>(task)};
  };
  if (has_wide_streams) {
    const bool are_swapped = (first & 0x8000U) != 0 && queue_type != 3 && queue_type != 4;
    return are_swapped ? id(second & 0x7FFFU, (first & 0x7FFFU) | (second & 0x8000U))
                       : id(first & 0x7FFFU, second);
  }
  if ((first & 0x1000U) != 0) return id(first & 0x7FFU, (second & 0x1FFFU) | (first & 0xE000U));
  if ((first & 0x2000U) != 0) return id(second & 0x7FFU, (first & 0xFFFU) | (second & 0xF000U));
  return id(first & 0x7FFU, second);
}

// In the order in which those of one instant happen.
enum class Edge : std::uint8_t { start, sub_task_start, sub_task_end, end };

// By the type of a queue entry, or of a sub-task.
constexpr bool is_on_core(std::uint8_t type, bool is_sub_task) {
  return is_sub_task ? type <= 1 || type == 6 || type == 7 || type == 12 : type <= 2;
}

struct LogRecord {
  std::uint64_t time;
  TaskId id;
  std::uint16_t context;  // these two only of a sub-task
  std::uint16_t thread;
  Edge edge;
  std::uint8_t type;  // of the queue entry, or of the sub-task
};

// It counts logs, and wraps at 16.
inline unsigned log_sequence(Fields record) { return (record.u16(0) >> 6U) & 15U; }

// Nothing for a log of another kind.
inline std::optional<LogRecord> decode_log(Fields record, bool has_wide_streams) {
  const unsigned kind = record.u16(0) & 63U;
  const auto queue_type = static_cast<std::uint8_t>(record.u16(0) >> 10U);
  const TaskId id = task_id_in(record.u16(4), record.u16(6), has_wide_streams, queue_type);
  if (kind < 2) return LogRecord{record.u64(8), id, 0, 0, kind == 0 ? Edge::start : Edge::end, queue_type};
  if (kind != 34 && kind != 35) return std::nullopt;
  const Edge edge = kind == 34 ? Edge::sub_task_start : Edge::sub_task_end;
  return LogRecord{record.u64(8), id, record.u16(18), record.u16(22), edge, record.u8(16)};
}

inline constexpr std::size_t counted_events = 8;

// The counters of a kernel's cores, or of one of its blocks.
struct CounterRecord {
  std::uint64_t end;
  TaskId id;
  std::uint16_t context;
  bool is_of_sub_task;
  bool is_of_block;
  bool is_of_cube;
  bool has_overflowed;
  std::uint64_t cycles;
  std::array<std::uint64_t, counted_events> counts;
};

// Nothing for a record of another kind.
inline std::optional<CounterRecord> decode_counters(Fields record, bool has_wide_streams) {
  const unsigned kind = record.u16(0) & 63U;
  if (kind != 40 && kind != 41) return std::nullopt;
  const unsigned mode = record.u16(20) >> 13U;
  const unsigned sub_type = record.u8(16);
  const bool is_cube_task = mode == 0 || mode == 5 || (mode == 4 && (sub_type == 0 || sub_type == 6));
  CounterRecord counters{.end = record.u64(120),
                         .id = task_id_in(record.u16(4), record.u16(6), has_wide_streams),
                         .context = record.u16(18),
                         .is_of_sub_task = mode == 4,
                         .is_of_block = kind == 41,
                         .is_of_cube = kind == 41 ? (record.u16(20) & 1U) == 0 : is_cube_task,
                         .has_overflowed = kind == 40 && (record.u16(16) & 0x400U) != 0,
                         .cycles = record.u64(32)};
  for (std::size_t i = 0; i < counted_events; ++i) counters.counts[i] = record.u64(48 + (8 * i));
  return counters;
}

struct StreamEndRecord {
  std::uint64_t time;
  std::uint16_t stream;
};

// Nothing for the scheduler's other notes.
inline std::optional<StreamEndRecord> decode_stream_end(Fields record) {
  constexpr std::uint8_t flip = 14;
  if (record.u8(1) != flip || record.u16(18) != stream_destroyed) return std::nullopt;
  return StreamEndRecord{record.u64(8), record.u16(16)};
}

struct FrequencyRecord {
  std::uint64_t time;
  std::uint32_t megahertz;
};

std::vector<FrequencyRecord> decode_frequencies(Fields record);

// What the AI CPU says of one task while it expands a collective.
struct AicpuRecord {
  enum class Subject : std::uint8_t { part, first_part, last_part, hccl_kernel };

  Subject subject;
  std::uint64_t time;
  TaskId id;
  std::uint16_t kernel_stream;  // of a first or last part
  PartRecord part;              // of Subject::part
};

// It is about up to two tasks.
std::vector<AicpuRecord> decode_aicpu(Fields record, bool has_wide_streams);

}  // namespace ada::capture::raw
