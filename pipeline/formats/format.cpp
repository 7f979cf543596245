#include "pipeline/formats/format.hpp"

#include <algorithm>
#include <array>

#include "sinks/reporters.hpp"

namespace ada {
namespace {

std::array<const Format*, 3> vendor_formats() { return {&kernel_format(), &step_format(), &cpu_op_format()}; }

template <class Range>
bool holds(const Range& names, std::string_view name) {
  return std::ranges::find(names, name) != names.end();
}

}  // namespace

std::vector<Input> find_inputs(const std::filesystem::path& path) {
  if (path == "-") return {log_input(path)};
  std::vector<Input> inputs;
  for (const Format* format : vendor_formats())
    std::ranges::move(format->find(path), std::back_inserter(inputs));
  return inputs.empty() ? ge_format().find(path) : inputs;
}

std::vector<std::string> reporter_names() {
  std::vector<std::string> names{"basic"};
  for (const Reporter& reporter : common_reporters()) names.emplace_back(reporter.name);
  for (const Format* format : vendor_formats()) {
    for (const Reporter& reporter : format->own_reporters) names.emplace_back(reporter.name);
  }
  return names;
}

std::vector<const Reporter*> choose_reporters(const Format& format, std::span<const std::string> names) {
  const auto is_basic = [&](std::string_view name) { return holds(format.basic_reporters, name); };
  const bool all_basic = holds(names, "basic") || std::ranges::none_of(names, is_basic);
  std::vector<const Reporter*> chosen;
  for (const auto table : {format.own_reporters, common_reporters()}) {
    for (const Reporter& reporter : table) {
      if (holds(names, reporter.name) || (all_basic && is_basic(reporter.name))) chosen.push_back(&reporter);
    }
  }
  return chosen;
}

}  // namespace ada
