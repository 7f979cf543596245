#pragma once

#include <cstdint>
#include <optional>
#include <string_view>
#include <vector>

// torch_npu's record of Python's garbage collections, and the log that ties its ticks to a clock.
namespace ada::gc {

struct Record {
  std::uint64_t pid;
  std::uint64_t start;  // in counter ticks or nanoseconds: see GcClock
  std::uint64_t end;

  bool operator==(const Record&) const = default;
};
inline constexpr std::size_t record_size = 24;

// The whole records in these bytes.
std::vector<Record> parse_records(std::string_view bytes);

// A number in the section [Host] of host_start.log.
std::optional<std::int64_t> host_value(std::string_view log, std::string_view key);

}  // namespace ada::gc
