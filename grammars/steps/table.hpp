#pragma once

#include <functional>

#include "grammars/common/csv.hpp"
#include "grammars/steps/columns.hpp"

namespace ada::step {

// Reads step_trace_raw_<device>_detail_time.csv, in any layout, from pieces of any length.
// Faults throw a ContentError.
class CsvParser {
 public:
  using StepHandler = std::function<void(const Columns&, const Cells&, std::uint64_t line)>;

  explicit CsvParser(StepHandler handle) : handle_(std::move(handle)) {}

  void feed(std::string_view bytes);
  // Returns the last row, which is the average. At least one step came before it.
  Cells finish();

 private:
  void read_header();
  void read_rows(std::size_t length);
  void read_row(const csv::Rows& row);
  [[nodiscard]] Count read_cell(const csv::Rows& row, std::size_t column) const;

  StepHandler handle_;
  std::string pending_;
  std::optional<Columns> columns_;
  // By column:
  std::vector<bool> is_required_;
  std::vector<bool> is_known_;

  char separator_ = ',';
  std::uint64_t first_line_ = 1;  // of `pending_`
  Cells last_row_;                // a step only if another row follows
  std::uint64_t last_line_ = 0;
  bool last_is_numbered_ = false;
  bool has_step_ = false;
};

// Whether the text begins as such a table does. Quick to say no.
bool has_step_header(std::string_view text);

}  // namespace ada::step
