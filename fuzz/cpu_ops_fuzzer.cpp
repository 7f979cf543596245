#include "fuzz/harness.hpp"

void ada::fuzz::try_bytes(std::string_view bytes) {
  read_as(cpu_op::format(), "cpu_op_execute_timestamp_0.txt", bytes);
}
