#pragma once

#include <string_view>
#include <vector>

#include "stages/advice/evidence.hpp"

namespace ada {

Notes notes_of(const DeviceEvidence& evidence);

// How many of a table's rows are worth keeping for people. The title says so if that is not all.
std::size_t shown_rows(std::size_t rows, std::size_t top, std::string_view which, Table& table);

std::vector<Table> kernel_tables(const DeviceEvidence& evidence);
Table op_statistic_table(const DeviceEvidence& evidence);
Table step_table(const DeviceEvidence& evidence);
std::vector<Chart> step_charts(const DeviceWork& work);

std::vector<Table> timeline_tables(const DeviceEvidence& evidence);

}  // namespace ada
