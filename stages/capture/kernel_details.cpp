#include "stages/capture/kernel_details.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <any>

#include "core/model/limits.hpp"

namespace ada::capture {
namespace {

// Both kinds of core count the same events, even those of units that they do not have.
bool is_of_missing_unit(std::string_view counter) {
  constexpr auto starts =
      std::to_array<std::string_view>({"aic_vec", "aic_ub_read_bw_vector", "aic_ub_write_bw_vector",
                                       "aic_ub_read_bw_mte", "aic_ub_write_bw_mte", "aiv_mac_", "aiv_mte1_",
                                       "aiv_fixpipe_", "aiv_cube_", "aiv_l1_", "aiv_l0a_", "aiv_l0b_"});
  constexpr auto names =
      std::to_array<std::string_view>({"aic_ub_read_bw", "aic_ub_write_bw", "aic_l0c_read_bw",
                                       "aic_l0c_write_bw", "aiv_l0c_read_bw_cube", "aiv_l0c_write_bw_cube"});
  return std::ranges::count(names, counter) > 0 ||
         std::ranges::any_of(starts, [&](std::string_view start) { return counter.starts_with(start); });
}

std::string column_of_counter(std::string_view name) {
  if (name == "total_time" || name == "aic_total_time") return "aicore_time(us)";
  if (name == "aiv_total_time") return "aiv_time(us)";
  name = name.substr(0, name.find("_extra"));
  if (name.ends_with(')')) return std::string(name);
  if (name.ends_with("_time")) return fmt::format("{}(us)", name);
  if (name.ends_with("_datas")) return fmt::format("{}(KB)", name);
  return fmt::format("{}{}", name, name.find("_bw") == std::string_view::npos ? "" : "(GB/s)");
}

}  // namespace

KernelDetails* KernelDetails::begin(const ImportTarget& target) {
  if (target.details.vendor_table)
    target.recording.format_data = std::make_shared<KernelDetails>(target.space);
  return of(target.recording);
}

KernelDetails* KernelDetails::of(const Recording& recording) {
  const auto* table = std::any_cast<std::shared_ptr<KernelDetails>>(&recording.format_data);
  return table == nullptr ? nullptr : table->get();
}

std::optional<std::uint32_t> KernelDetails::describe(const Description<std::string_view>& description) {
  const std::string_view core = description.core;
  const bool is_part_of_collective = core == "HCCL_AI_CPU" || ((core == "COMMUNICATION" || core == "HCCL") &&
                                                               !description.name.ends_with("AivKernel"));
  if (is_part_of_collective || core == "WRITE_BACK" || core == "INVALID") return std::nullopt;
  return add_description(description);
}

std::uint32_t KernelDetails::describe_collective(std::string_view name, std::string_view type) {
  return add_description({.name = name, .type = type, .core = "COMMUNICATION", .blocks = "0"});
}

std::uint32_t KernelDetails::add_description(const Description<std::string_view>& description) {
  const auto add = [this](const auto&... text) { descriptions.push_back({texts.intern(text)...}); };
  const auto& [name, type, state, core, blocks, mix_blocks, hf32, input_shapes, input_types, input_formats,
               output_shapes, output_types, output_formats] = description;
  add(name, type, state, core, blocks, mix_blocks, hf32, input_shapes, input_types, input_formats,
      output_shapes, output_types, output_formats);
  limits::distinct_names.check(descriptions.size());
  return static_cast<std::uint32_t>(descriptions.size() - 1);
}

std::optional<std::size_t> KernelDetails::add_counter(std::string_view name) {
  if (name.empty() || is_of_missing_unit(name)) return std::nullopt;
  if (counter_columns.size() == most_counters) {
    unfilled.push_back(fmt::format("{}, because ada-pa writes at most {} counters", name, most_counters));
    return std::nullopt;
  }
  counter_columns.push_back(column_of_counter(name));
  return counter_columns.size() - 1;
}

}  // namespace ada::capture
