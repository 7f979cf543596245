#pragma once

#include <cstdint>
#include <string_view>

// What the names in a timeline tell.
namespace ada::capture {

// As people call it: without a prefix such as "AscendCL@".
std::string_view plain_call(std::string_view name);

// Whether a kernel only runs a collective, which has a span of its own.
bool drives_collective(std::string_view name);

// Whether a task of "Ascend Hardware" is a kernel that computes.
bool is_compute_task(std::string_view name, std::string_view task_type);

// Of the parts of a collective.
bool moves_data(std::string_view name);
bool only_signals(std::string_view name);

// The size of a collective's data: 40 for 10 of FP32. Negative if it is not known.
std::int64_t payload_bytes(std::int64_t count, std::string_view data_type);

// Of a memory record's component. The others are CANN's own pool, sums with it, and the whole process.
inline bool is_framework_pool(std::string_view component) {
  return component == "PTA" || component == "MindSpore";
}
// Of a memory record's component, and of a row of NPU_MEM.
inline bool is_whole_process(std::string_view component) { return component == "APP" || component == "app"; }
// Among the driver's modules, APP is only what the program allocated for itself: the framework's pools.
inline bool is_framework_module(std::string_view module) { return module == "APP"; }
inline bool is_framework_allocation(std::string_view op) { return !op.starts_with("cann::"); }

}  // namespace ada::capture
