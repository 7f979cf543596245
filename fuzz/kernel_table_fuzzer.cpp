#include "fuzz/harness.hpp"

void ada::fuzz::try_bytes(std::string_view bytes) { read_as(capture::format(), "kernel_details.csv", bytes); }
