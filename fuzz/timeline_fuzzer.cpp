#include "fuzz/harness.hpp"

void ada::fuzz::try_bytes(std::string_view bytes) { read_as(capture::format(), "trace_view.json", bytes); }
