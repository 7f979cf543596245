#pragma once

#include "core/model/notes.hpp"
#include "stages/capture/kernel_sweep.hpp"
#include "stages/capture/surroundings.hpp"

namespace ada::capture {

// All that a capture's notes are made from.
struct Evidence {
  const KernelSummary& summary;
  const Index& index;
  const Surroundings& surroundings;
  const FilterOptions& filter;
  std::shared_ptr<const DeviceWork> work;
  std::size_t top;
};

// How many of a table's rows are worth keeping for people. The title says so if that is not all.
std::size_t shown_rows(std::size_t rows, std::size_t top, std::string_view which, Table& table);

std::vector<Table> kernel_tables(const Evidence& evidence);
Table op_statistic_table(const Evidence& evidence);
Table step_table(const Evidence& evidence);
std::vector<Chart> step_charts(const DeviceWork& work);
std::vector<Finding> kernel_findings(const Evidence& evidence);

}  // namespace ada::capture
