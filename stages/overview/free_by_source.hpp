#pragma once

#include <array>
#include <span>
#include <string_view>
#include <vector>

#include "stages/model/device_work.hpp"

namespace ada {

// The free time of one source line, summed over devices. Time without a line goes by its call, and time with
// neither by its cause.
struct SourceTime {
  std::string_view source;
  std::string_view call;  // with the most of its time in one row
  Nanos time = 0;
  std::array<Nanos, free_cause_names.size()> by_cause{};
  Window longest{0, 0};  // unbroken stretch
};

// The largest first, as in `free_time`, into which the result points.
std::vector<SourceTime> free_by_source(std::span<const FreeTime> free_time);

}  // namespace ada
