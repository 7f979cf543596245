#pragma once

#include "core/notes.hpp"
#include "stages/kernel_capture.hpp"
#include "stages/kernel_summary.hpp"

namespace ada::kernel {

struct Evidence {
  const Summary& summary;
  const Index& index;
  const Capture& capture;
  const FilterOptions& filter;
  std::size_t top;
};

std::vector<Table> tables_of(const Evidence& evidence);
std::vector<Chart> charts_of(const Summary& summary);
std::vector<Finding> findings_of(const Evidence& evidence);

}  // namespace ada::kernel
