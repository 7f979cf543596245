#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "grammars/common/csv.hpp"

// The columns of kernel_details.csv and op_summary_*.csv: docs/reference/kernels.md.
namespace ada::capture {

enum class Field : std::uint8_t {
  // Required:
  name,
  type,
  core,
  start,
  duration,
  // Optional:
  wait,
  blocks,
  step,
  device,
  stream,
  model,
  cube_time,
  cube_cycles,
  // All or none:
  input_shapes,
  input_types,
  input_formats,
  output_shapes,
  output_types,
  output_formats
};
inline constexpr std::size_t field_count = static_cast<std::size_t>(Field::output_formats) + 1;

struct PipeColumn {
  std::string pipe;  // "aic_mac"
  std::size_t column;
};

// Where one file keeps each field.
class Layout {
 public:
  // From the start of a file. Nothing if it has no header; throws a ContentError if that lacks a required
  // column.
  static std::optional<Layout> find(std::string_view text);

  [[nodiscard]] const csv::Header& header() const { return header_; }
  [[nodiscard]] bool has(Field field) const { return column(field) != absent; }
  [[nodiscard]] std::size_t column(Field field) const { return columns_[static_cast<std::size_t>(field)]; }
  // From here to the right, all columns are about utilisation.
  [[nodiscard]] std::optional<std::size_t> utilisation() const { return header_.find("aicore_time(us)"); }
  [[nodiscard]] const std::vector<PipeColumn>& pipes() const { return pipes_; }
  // The place among those of the cube's matrix unit.
  [[nodiscard]] std::optional<std::size_t> mac_pipe() const { return mac_pipe_; }
  // The columns of the time that a cube or vector core ran.
  [[nodiscard]] const std::vector<std::size_t>& core_times() const { return core_times_; }

  [[nodiscard]] bool is_from_msprof() const;

  // Without padding or a shape's inner quotes. Empty for N/A, and for a column that is absent or was not
  // split.
  [[nodiscard]] std::string_view text(const csv::Rows& row, Field field) const {
    return cleaned(row[column(field)], field);
  }
  static std::string_view cleaned(std::string_view cell, Field field);

 private:
  static constexpr std::size_t absent = ~std::size_t{0};

  explicit Layout(csv::Header header);

  csv::Header header_;
  std::array<std::size_t, field_count> columns_{};
  std::vector<PipeColumn> pipes_;
  std::optional<std::size_t> mac_pipe_;
  std::vector<std::size_t> core_times_;
};

// Whether a file of any name that begins like this is a kernel table. Quick to say no.
bool starts_like_table(std::string_view head);

bool is_communication(std::string_view core);

}  // namespace ada::capture
