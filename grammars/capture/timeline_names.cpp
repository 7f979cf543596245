#include "grammars/capture/timeline_names.hpp"

#include <algorithm>
#include <array>

#include "grammars/common/parsing.hpp"
#include "grammars/common/quantities.hpp"

namespace ada::capture {
namespace {

constexpr std::string_view step_marker = "ProfilerStep#";

bool is_in_python_library(std::string_view path) {
  using grammar::x3::lit;
  const auto library = "/lib" >> -lit("64") >> "/python3" >> *(grammar::digit | '.') >> '/' >>
                       !((lit("site") | "dist") >> "-packages/");
  for (std::size_t at = 0; (at = path.find("/lib", at)) != std::string_view::npos; ++at) {
    if (grammar::parse_prefix(path.substr(at), library)) return true;
  }
  return false;
}

}  // namespace

std::string_view without_addresses(std::string_view name, std::string& scratch) {
  constexpr std::string_view lead = " at 0x";
  if (name.find(lead) == std::string_view::npos) return name;
  scratch.clear();
  for (std::size_t at = 0; (at = name.find(lead)) != std::string_view::npos;) {
    scratch += name.substr(0, at);
    name.remove_prefix(std::min(name.size(), name.find_first_not_of("0123456789abcdef", at + lead.size())));
  }
  return scratch += name;
}

std::string_view plain_call(std::string_view name) {
  if (step_of_marker(name)) return name.substr(0, step_marker.size() - 1);
  for (const std::string_view prefix :
       {"AscendCL@", "Node@", "Runtime@", "HCCL@", "Communication@", "Model@", "GE@"}) {
    if (name.starts_with(prefix)) return name.substr(prefix.size());
  }
  return name;
}

std::optional<std::int64_t> step_of_marker(std::string_view name) {
  return name.starts_with(step_marker) ? parse_count(name.substr(step_marker.size())) : std::nullopt;
}

bool is_compute_task(std::string_view name, std::string_view task_type) {
  using grammar::x3::lit;
  if (name.ends_with("AicpuKernel") || name.ends_with("AivKernel")) return false;
  // Early in 2024 nearly every task had this type, and only its name told a kernel from an event.
  if (task_type == "Other")
    return name.find_first_not_of("ABCDEFGHIJKLMNOPQRSTUVWXYZ_") != std::string_view::npos;
  const auto core = ((-lit("MIX_") >> (lit("AIC") | "AIV")) | "DSA") >> -lit("_SQE");
  return task_type.starts_with("KERNEL_") ||
         grammar::matches(task_type, lit("AI_CORE") | "AI_VECTOR_CORE" | "AI_CPU" | "FFTS_PLUS" | "FUSION" |
                                         "DVPP" | "STARS_COMMON" | core);
}

bool moves_data(std::string_view name) {
  return name == "Memcpy" || name == "Reduce_Inline" || name == "Reduce_TBE" || name == "RDMASend";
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

bool is_user_frame(std::string_view frame) {
  const auto holds = [&](std::string_view part) { return frame.find(part) != std::string_view::npos; };
  return !frame.empty() && frame.front() != '<' && !holds("/torch/") && !holds("/torch_npu/") &&
         !is_in_python_library(frame);
}

std::string_view file_of_frame(std::string_view frame) {
  const std::size_t line_end = frame.find("): ");
  return frame.substr(0, line_end == std::string_view::npos ? frame.find('(') : frame.rfind('(', line_end));
}

}  // namespace ada::capture
