#pragma once

#include <cstdint>
#include <limits>
#include <optional>
#include <string_view>

#include "core/model/problems.hpp"
#include "stages/timeline/records/importer.hpp"

// What Ascend's spans mean, however they were stored.
namespace ada::capture {

inline constexpr ProblemKind impossible_counters{"impossible_counters",
                                                 "a kernel has impossible pipe ratios or core time, perhaps "
                                                 "from a faulty driver. The pipe figures skip it."};

// Sound counters may pass 1 a little, since they and the cycles are read at different instants.
inline constexpr double highest_pipe_ratio = 2;

// The producers write 4294967295 for "none", and a reader has -1 for a figure that is absent.
constexpr bool is_given(std::int64_t id) { return id >= 0 && id <= std::numeric_limits<std::int32_t>::max(); }

// With or without a prefix such as "AscendCL@".
HostCall cann_call(std::string_view name);
SpanLayer cann_layer(std::string_view name);

// torch_npu records ops and annotations alike. Only an op or an autograd function has a sequence number.
HostCall framework_call(std::string_view name, bool has_sequence_number, std::string_view frame);

// An end of torch_npu's task queue.
HostCall queue_call(std::string_view name, bool is_enqueue, std::string_view frame = {});

HostCall mstx_range(std::string_view message);

// A task whose name and type are all that is known of it.
StreamTask stream_task(std::string_view name, std::string_view task_type, bool is_in_graph);
// One that is known to be a kernel. Without a type in `work`, its name gives one.
StreamTask kernel_task(std::string_view name, TaskWork work, bool is_in_graph);

// `pipe` is the kernel's busiest, as a place in TimelineRecords::pipes. It is given only if reports show it.
KindId add_kernel_kind(const ImportTarget& target, PlaceId stream, const StreamTask& kernel,
                       std::optional<std::size_t> pipe);
// For the pauses of Python's garbage collector in one process or thread.
KindId add_gc_kind(TimelineRecords& timeline, std::int64_t thread);

// For an export, which has the serial number only within the name.
CollectiveCall collective_call(std::string_view name, std::string_view group, std::int64_t bytes,
                               bool is_in_graph);
CollectivePart collective_part(std::string_view name, std::int64_t own_rank, std::int64_t peer,
                               std::int64_t bytes);

// How a row of a kernel table counts.
TaskRole role_of(std::string_view name, std::string_view core);

// The serial number is the last field but one of hcom_allReduce__586_3_1. In other names, it is at the end.
CollectiveName parse_collective_name(std::string_view name);
// The same for a row of a kernel table, where MindSpore puts the launching op and a / before the name.
CollectiveName collective_name_in_table(std::string_view name);

}  // namespace ada::capture
