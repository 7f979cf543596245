#include "grammars/capture/kernel_names.hpp"

#include <boost/algorithm/string/case_conv.hpp>

#include <algorithm>

#include "grammars/common/parsing.hpp"

namespace ada::capture {
namespace {

namespace x3 = boost::spirit::x3;
using grammar::digit;
using grammar::matched;
using grammar::matches;
using x3::lit;

template <int MostDigits>
auto number_into(std::optional<int>& number) {
  return x3::uint_parser<int, 10, 1, MostDigits>{}[grammar::into(number)];
}

// Conv2D12 and Add-op7 lose their counters, and MatMulV2 keeps its version.
std::string_view without_counter(std::string_view name) {
  std::size_t end = name.find_last_not_of("0123456789_-") + 1;
  if (end == 0) return "kernel";
  if (end < name.size() && name[end - 1] == 'V' && name[end] != '_' && name[end] != '-') ++end;
  name = name.substr(0, end);
  return name.size() > 3 && name.ends_with("-op") ? name.substr(0, end - 3) : name;
}

}  // namespace

std::optional<TableName> parse_table_name(std::string_view file_name) {
  if (file_name == "kernel_details.csv") return TableName{};
  TableName name{.is_summary = true};
  const auto slice = "slice_" >> number_into<2>(name.slice) >> '_';
  // In 2023, the device, the model and the iteration came before the time.
  if (!matches(file_name, "op_summary" >> -('_' >> -slice >> (x3::repeat(1, 14)[digit] % '_')) >> ".csv"))
    return std::nullopt;
  return name;
}

std::optional<TimelineName> parse_timeline_name(std::string_view file_name) {
  using enum TimelineName::Format;
  const auto number = +digit;
  if (file_name == "trace_view.json") return TimelineName{torch_json};
  if (matches(file_name,
              "ascend_" >> (lit("pytorch") | "mindspore") >> "_profiler" >> -('_' >> number) >> ".db"))
    return TimelineName{torch_database};
  if (matches(file_name, "msprof_" >> number >> ".db")) return TimelineName{msprof_database};
  if (matches(file_name, "msprof" >> -('_' >> number) >> ".json")) return TimelineName{msprof_json};
  if (matches(file_name, "msprof_" >> -lit("slice_") >> (number % '_') >> ".json"))
    return TimelineName{msprof_json, true};
  return std::nullopt;
}

std::optional<int> number_between(std::string_view prefix, std::string_view name, std::string_view suffix) {
  if (!name.starts_with(prefix) || !name.substr(prefix.size()).ends_with(suffix)) return std::nullopt;
  std::optional<int> number;
  const std::string_view middle = name.substr(prefix.size(), name.size() - prefix.size() - suffix.size());
  return matches(middle, number_into<9>(number)) ? number : std::nullopt;
}

std::optional<std::string> pipe_of_column(std::string_view column) {
  std::string name = boost::to_lower_copy(std::string(column));
  std::ranges::replace(name, ' ', '_');
  std::string pipe;
  const auto keep = [&](auto& context) { pipe.assign(matched(context)); };
  const auto unit = lit("mac") | "vec" | "scalar" | "mte1" | "mte2" | "mte3" | "fixpipe";
  if (!matches(name, x3::raw[-(lit("aic_") | "aiv_") >> unit][keep] >> -lit("_exe") >> "_ratio"))
    return std::nullopt;
  return pipe;
}

std::string_view type_of_binary(std::string_view name) {
  const std::size_t end = name.find('_');
  const auto hash = x3::repeat(32)[x3::xdigit];
  const auto format = lit("ND") | "NZ" | "NCHW" | "NHWC" | "NC1HWC0";
  const bool is_binary = end != std::string_view::npos && end > 0 &&
                         matches(name.substr(end + 1), (hash | format) >> '_' >> +x3::char_);
  return is_binary ? name.substr(0, end) : name;
}

std::string_view type_from_name(std::string_view name) {
  name = name.substr(name.rfind('/') + 1);
  if (name.starts_with("hcom_")) {
    const std::size_t end = name.find('_', std::size("hcom_"));
    if (end != std::string_view::npos) return name.substr(0, end + 1);
  }
  if (name.starts_with("atomic_memset") || name.ends_with("_MemSet")) return "MemSet";
  name = without_counter(type_of_binary(name));
  const bool ends_in_type = name.starts_with("aclnn") || name.starts_with("trans_");
  return ends_in_type ? name.substr(name.rfind('_') + 1) : name;
}

}  // namespace ada::capture
