#pragma once

#include "stages/timeline/records/importer.hpp"

namespace ada::capture {

// For kernel_details.csv, or the slices of an op_summary.
std::unique_ptr<Importer> make_table_importer(const ImportTarget& target);

}  // namespace ada::capture
