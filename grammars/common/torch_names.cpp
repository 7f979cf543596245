#include "grammars/common/torch_names.hpp"

#include <algorithm>

#include "grammars/common/parsing.hpp"
#include "grammars/common/quantities.hpp"

namespace ada::torch {
namespace {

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

std::optional<StepNumber> step_of_marker(std::string_view name) {
  constexpr std::string_view marker = "ProfilerStep#";
  return name.starts_with(marker) ? parse_count(name.substr(marker.size())) : std::nullopt;
}

bool is_op(std::string_view name) {
  const auto word = +(grammar::digit | grammar::x3::char_("a-zA-Z_"));
  return !name.starts_with("autograd::") && grammar::matches(name, word >> "::" >> word);
}

bool is_autograd_node(std::string_view name) {
  return name.substr(0, name.find_last_not_of("0123456789") + 1).ends_with("Backward") ||
         name.starts_with("torch::autograd::");
}

std::string_view module_class(std::string_view name) {
  constexpr std::string_view lead = "nn.Module: ";
  if (!name.starts_with(lead)) return {};
  name.remove_prefix(lead.size());
  const std::size_t last = name.find_last_not_of("0123456789");
  return last < name.size() - 1 && name[last] == '_' ? name.substr(0, last) : name;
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

}  // namespace ada::torch
