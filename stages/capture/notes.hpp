#pragma once

#include "core/model/notes.hpp"
#include "stages/capture/kernel_summary.hpp"
#include "stages/capture/surroundings.hpp"

namespace ada::capture {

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

}  // namespace ada::capture
