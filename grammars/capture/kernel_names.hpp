#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

// What the names of a capture's files, columns and kernels tell.
namespace ada::capture {

struct TableName {
  bool is_summary = false;  // msprof's op_summary, not torch_npu's kernel_details
  std::optional<int> slice;
};
std::optional<TableName> parse_table_name(std::string_view file_name);

struct TimelineName {
  enum class Format : std::uint8_t { torch_json, torch_database, msprof_json, msprof_database };

  Format format;
  bool is_part = false;  // a slice, or one iteration of a 2023 export
};

std::optional<TimelineName> parse_timeline_name(std::string_view file_name);

// Where torch_npu and msprof put their tables, in order of preference.
inline constexpr std::array<std::string_view, 2> export_folders{"ASCEND_PROFILER_OUTPUT",
                                                                "mindstudio_profiler_output"};

// 3 for ("profiler_info_", "profiler_info_3.json", ".json").
std::optional<int> number_between(std::string_view prefix, std::string_view name,
                                  std::string_view suffix = {});

// "aic_mac" for the column aic_mac_ratio. Nothing for a column that is no pipe's busy share.
std::optional<std::string> pipe_of_column(std::string_view column);

// The op type that a kernel's name suggests, for tables that have none. Without the counters in names, a
// million kernels come down to a few types.
std::string_view type_from_name(std::string_view name);

// MatMulV2 for MatMulV2_ND_ND_FP16_FP16_false_true_all_98513. A kernel's binary is named after its op type,
// followed by a hash or by formats. Any other name is returned as it is.
std::string_view type_of_binary(std::string_view name);

}  // namespace ada::capture
