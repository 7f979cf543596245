#include "fuzz/harness.hpp"

void ada::fuzz::try_bytes(std::string_view bytes) { read_as(gpu::format(), "a.pt.trace.json", bytes); }
