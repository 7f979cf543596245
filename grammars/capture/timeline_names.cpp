#include "grammars/capture/timeline_names.hpp"

#include <algorithm>
#include <array>

#include "core/time/time.hpp"
#include "grammars/common/parsing.hpp"

namespace ada::capture {

std::string_view plain_call(std::string_view name) {
  for (const std::string_view prefix :
       {"AscendCL@", "Node@", "Runtime@", "HCCL@", "Communication@", "Model@", "GE@"}) {
    if (name.starts_with(prefix)) return name.substr(prefix.size());
  }
  return name;
}

bool drives_collective(std::string_view name) {
  return name.ends_with("AicpuKernel") || name.ends_with("AivKernel") || name.ends_with("Aicpu") ||
         name.ends_with("hcomAicpuInit");
}

bool is_compute_task(std::string_view name, std::string_view task_type) {
  using grammar::x3::lit;
  if (drives_collective(name) || name == task_type) return false;
  // Early in 2024 nearly every task had this type, and only its name told a kernel from an event.
  if (task_type == "Other")
    return name.find_first_not_of("ABCDEFGHIJKLMNOPQRSTUVWXYZ_") != std::string_view::npos;
  const auto core = ((-lit("MIX_") >> (lit("AIC") | "AIV")) | "DSA") >> -lit("_SQE");
  return task_type.starts_with("KERNEL_") ||
         grammar::matches(task_type, lit("AI_CORE") | "AI_VECTOR_CORE" | "AI_CPU" | "FFTS_PLUS" | "FUSION" |
                                         "DVPP" | "STARS_COMMON" | core);
}

bool moves_data(std::string_view name) {
  return name == "Memcpy" || name == "Reduce_Inline" || name == "Reduce_TBE" || name == "RDMASend" ||
         name.starts_with("Ub_") || name == "Write_With_Notify" || name == "Reuce_With_Notify" ||
         name == "Reduce_With_Notify" || name == "Send_Payload";
}

bool only_signals(std::string_view name) {
  return name == "Notify_Record" || name == "Inter_Rank_Record" || name == "Inter_Processor_Sync";
}

std::int64_t payload_bytes(std::int64_t count, std::string_view data_type) {
  if (count < 0 || count > forever / 128) return -1;
  using grammar::x3::lit;
  int bits = 0;
  const auto family = lit("INT") | "UINT" | "FP" | "BFP" | "BF" | "HIF";
  if (!grammar::parse_prefix(data_type,
                             family >> grammar::x3::uint_parser<int, 10, 1, 3>{}[grammar::into(bits)]) ||
      bits % 8 != 0)
    return -1;
  return count * (bits / 8);
}

}  // namespace ada::capture
