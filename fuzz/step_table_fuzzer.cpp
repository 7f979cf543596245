#include "fuzz/harness.hpp"

void ada::fuzz::try_bytes(std::string_view bytes) {
  read_as(step::format(), "step_trace_raw_0_detail_time.csv", bytes);
}
