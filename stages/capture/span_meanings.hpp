#pragma once

#include <cstdint>
#include <limits>
#include <string_view>

#include "core/model/problems.hpp"
#include "stages/timeline/records/span_facts.hpp"

// What Ascend's spans mean, however they were stored.
namespace ada::capture {

inline constexpr ProblemKind impossible_counters{"impossible_counters",
                                                 "a kernel's pipe ratios or core time cannot be true, as "
                                                 "with a faulty driver; it is left out of the pipe figures"};

// Sound counters may pass 1 a little, since they and the cycles are read at different instants.
inline constexpr double highest_pipe_ratio = 2;

// The producers write 4294967295 for "none", and a reader has -1 for a figure that is absent.
constexpr bool is_given(std::int64_t id) { return id >= 0 && id <= std::numeric_limits<std::int32_t>::max(); }

// With or without a prefix such as "AscendCL@".
HostCall cann_call(std::string_view name);
SpanLayer cann_layer(std::string_view name);

// torch_npu records ops and annotations alike. Only an op or an autograd function has a sequence number.
HostCall framework_call(std::string_view name, bool has_sequence_number, std::string_view frame);

HostCall mstx_range(std::string_view message);

// A task whose name and type are all that is known of it.
StreamTask stream_task(std::string_view name, std::string_view task_type, std::int64_t model);
// One that is known to be a kernel. Without a type in `work`, its name gives one.
StreamTask kernel_task(std::string_view name, TaskWork work, std::int64_t model);

CollectiveCall collective_call(std::string_view name, std::int64_t bytes, std::int64_t model);
CollectivePart collective_part(std::string_view name, std::int64_t own_rank, std::int64_t peer,
                               std::int64_t bytes);

// How a row of a kernel table counts.
TaskRole role_of(std::string_view name, std::string_view core);

// MindSpore puts the launching op and a / before a collective's name.
std::string_view collective_name(std::string_view name);

}  // namespace ada::capture
