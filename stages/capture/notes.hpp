#pragma once

#include "core/model/notes.hpp"
#include "stages/capture/kernel_sweep.hpp"
#include "stages/capture/memory.hpp"
#include "stages/capture/surroundings.hpp"
#include "stages/capture/timeline_analysis.hpp"

namespace ada::capture {

// All that a capture's notes are made from.
struct Evidence {
  const KernelSummary& summary;
  const Index& index;
  const Surroundings& surroundings;
  const FilterOptions& filter;
  std::shared_ptr<const DeviceWork> work;
  std::size_t top;
  const TimelineAnalysis* timeline;  // these two may be null
  const MemoryPeak* memory;

  [[nodiscard]] bool has_several_devices() const {
    return !work->steps.empty() && work->steps.front().device != work->steps.back().device;
  }
};

Notes notes_of(const Evidence& evidence);

// How many of a table's rows are worth keeping for people. The title says so if that is not all.
std::size_t shown_rows(std::size_t rows, std::size_t top, std::string_view which, Table& table);

std::vector<Table> kernel_tables(const Evidence& evidence);
Table op_statistic_table(const Evidence& evidence);
Table step_table(const Evidence& evidence);
std::vector<Chart> step_charts(const DeviceWork& work);
std::vector<Finding> kernel_findings(const Evidence& evidence);

// The free time of each source line, the largest first.
std::vector<std::pair<std::string, Nanos>> free_by_source(const DeviceWork& work);

std::vector<Table> timeline_tables(const Evidence& evidence);
Table memory_table(const MemoryPeak& peak);

// Nothing if there are no kernels, or the filter hides some so that free time cannot be told.
std::optional<Verdict> capture_verdict(const Evidence& evidence);

// The largest saving first.
std::vector<Finding> advice_of(const Evidence& evidence);

// What the capture cannot show, and which setting would.
std::vector<Finding> missing_settings(const Evidence& evidence);

}  // namespace ada::capture
