#include "fuzz/harness.hpp"

void ada::fuzz::try_bytes(std::string_view bytes) {
  read_as(step::format(), "training_trace.46.dev.profiler_default_tag.0.slice_0", bytes);
}
