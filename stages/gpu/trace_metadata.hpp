#pragma once

#include <optional>
#include <string_view>

#include "stages/memory/memory_log.hpp"
#include "stages/model/device_work.hpp"

// The keys that a trace has beside its events.
namespace ada::gpu {

// Takes the world's size and its groups from the value of "distributedInfo", and gives the rank.
std::optional<int> read_distributed_info(std::string_view value, JobFacts& job);

// Takes each card's name and capacity from the value of "deviceProperties".
void read_device_properties(std::string_view value, MemoryLog& memory, DeviceWork& work);

}  // namespace ada::gpu
