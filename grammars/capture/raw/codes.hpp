#pragma once

#include <cstdint>
#include <string>
#include <string_view>

// The names that the vendor's exports give to the codes in records. Each is empty for an unknown code.
namespace ada::capture::raw {

std::string_view core_name(std::uint32_t code);
std::string_view queue_type_name(std::uint32_t code);
std::string_view sub_task_type_name(std::uint32_t code);
std::string_view tensor_type_name(std::uint32_t code);
std::string_view tensor_format_name(std::uint32_t code);
std::string_view collective_type_name(std::uint32_t code);

inline std::string name_or_code(std::string_view (*name_of)(std::uint32_t), std::uint32_t code) {
  const std::string_view name = name_of(code);
  return name.empty() ? std::to_string(code) : std::string(name);
}

// As the communication matrix calls it.
std::string_view link_name(std::uint32_t code);

// Of a runtime type such as KERNEL_AIVEC.
std::string_view core_of_runtime_type(std::string_view type);

// The pipe that a counter's event keeps busy, such as "mte2".
std::string_view pipe_of_event(std::uint32_t event);

// By the platform_version of info.json.
std::string_view chip_name(std::int64_t platform);

}  // namespace ada::capture::raw
