#pragma once

#include <optional>
#include <string_view>
#include <vector>

#include "core/model/notes.hpp"
#include "stages/advice/evidence.hpp"

namespace ada {

// All the tables of a device's profile.
void add_tables(const DeviceEvidence& evidence, Notes& notes);

std::vector<Table> breakdown_tables(const DeviceEvidence& evidence);
std::vector<Table> kernel_tables(const DeviceEvidence& evidence);
std::vector<Table> memory_tables(const MemoryPeak& peak);
std::vector<Table> model_tables(const std::shared_ptr<const structure::Structure>& model, std::size_t top);
Table op_statistic_table(const DeviceEvidence& evidence);
Table step_table(const DeviceEvidence& evidence);
std::vector<Table> timeline_tables(const DeviceEvidence& evidence);

// An empty text is an empty cell.
Table::Cell text_cell(std::string_view text);

// It comes last, so that the other columns stand in the same place for any number of devices.
Table::Column device_column(const DeviceEvidence& evidence);

// How many of a table's rows are worth keeping for people. The title says so if that is not all.
std::size_t shown_rows(std::size_t rows, std::size_t top, std::string_view which, Table& table);

// People get the first rows, and files all of them. `cells_of` lasts as long as the recording.
template <class CellsOf>
Table with_rows(Table table, std::size_t count, std::size_t top, std::string_view which,
                const CellsOf& cells_of) {
  for (std::size_t i = 0, shown = shown_rows(count, top, which, table); i < shown; ++i)
    table.rows.push_back(cells_of(i));
  table.all_rows = [count, cells_of](const Table::RowHandler& handle) {
    for (std::size_t i = 0; i < count; ++i) handle(cells_of(i));
  };
  return table;
}

}  // namespace ada
