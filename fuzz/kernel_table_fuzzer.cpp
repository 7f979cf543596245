#include "fuzz/harness.hpp"

void ada::fuzz::try_bytes(std::string_view bytes) { read_as(kernel_format(), "kernel_details.csv", bytes); }
