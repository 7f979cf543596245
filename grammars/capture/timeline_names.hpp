#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

// What the names in a timeline tell.
namespace ada::capture {

// Without any " at 0x7f3a…", which would make a name of every object. The result may lie in `scratch`.
std::string_view without_addresses(std::string_view name, std::string& scratch);

// As people call it: without a prefix such as "AscendCL@", or the number of a ProfilerStep.
std::string_view plain_call(std::string_view name);

// 50 for ProfilerStep#50.
std::optional<std::int64_t> step_of_marker(std::string_view name);

// Whether a task of "Ascend Hardware" is a kernel that computes.
bool is_compute_task(std::string_view name, std::string_view task_type);

// Of the parts of a collective.
bool moves_data(std::string_view name);
inline bool waits_for_peer(std::string_view name) { return name == "Notify_Wait"; }

// The size of a collective's data: 40 for 10 of FP32. Negative if it is not known.
std::int64_t payload_bytes(std::int64_t count, std::string_view data_type);

// A frame is "path(line): function". It is the user's if it lies outside torch, torch_npu and Python's own
// library.
bool is_user_frame(std::string_view frame);
std::string_view file_of_frame(std::string_view frame);

}  // namespace ada::capture
