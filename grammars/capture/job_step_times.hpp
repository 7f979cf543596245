#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "core/time/time.hpp"

namespace ada::capture {

// A row of the vendor's step_trace_time.csv.
struct VendorStep {
  std::string device;
  std::string step;
  Nanos computing = 0;
  Nanos not_overlapped = 0;
  Nanos overlapped = 0;
  Nanos free = 0;
  Nanos bubble = 0;
};

// Throws a ContentError that names the line and the column.
std::vector<VendorStep> parse_step_times(std::string_view text);

}  // namespace ada::capture
