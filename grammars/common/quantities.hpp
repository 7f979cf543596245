#pragma once

#include <cstdint>
#include <optional>
#include <string_view>

#include "core/time/time.hpp"

// Numbers as people type them in options.
namespace ada {

// A whole number from 0 up.
std::optional<std::int64_t> parse_count(std::string_view text);

// 1.5s, 200ms, 10us, 7ns, 2min, 1h. Exact. A bare number is in `bare_unit`; without one, only 0 may be bare.
std::optional<Nanos> parse_duration(std::string_view text, Nanos bare_unit = 0);

// 65536, 512K, 64M, 64MiB, 1.5GB: all in powers of 1024.
std::optional<std::int64_t> parse_size(std::string_view text);

// 5, 2.5 or 5%, as a share of 1.
std::optional<double> parse_percent(std::string_view text);

}  // namespace ada
