#include "stages/device/notes.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <iterator>
#include <string>

namespace ada {
namespace {

// Tables are for reading, and their cells take far more memory than the totals behind them.
constexpr std::size_t rows_for_people = 1000;

}  // namespace

void add_tables(const DeviceEvidence& evidence, Notes& notes) {
  const auto add = [&notes](std::vector<Table> tables) {
    std::ranges::move(tables, std::back_inserter(notes.tables));
  };
  add(breakdown_tables(evidence));
  add({step_table(evidence)});
  if (evidence.timeline != nullptr) add(timeline_tables(evidence));
  add(kernel_tables(evidence));
  if (evidence.memory != nullptr) add(memory_tables(*evidence.memory));
  if (evidence.work->structure) add(model_tables(evidence.work->structure, evidence.top));
  notes.file_tables = {op_statistic_table(evidence)};
}

Table::Cell text_cell(std::string_view text) {
  return text.empty() ? Table::Cell() : Table::Cell(std::string(text));
}

Table::Column device_column(const DeviceEvidence& evidence) {
  const bool is_needed = evidence.has_several_devices();
  return {"device", is_needed ? evidence.work->device_name : "", Table::Unit::text,
          is_needed ? "device" : ""};
}

std::size_t shown_rows(std::size_t rows, std::size_t top, std::string_view which, Table& table) {
  const std::size_t shown = std::min(rows, std::max(top, rows_for_people));
  if (shown < rows)
    table.title += fmt::format(", the {} {} of {}", which, fmt::group_digits(shown), fmt::group_digits(rows));
  return shown;
}

}  // namespace ada
