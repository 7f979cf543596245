#pragma once

#include "stages/capture/importer.hpp"
#include "stages/capture/kernels.hpp"

namespace ada::capture {

// For kernel_details.csv, or the slices of an op_summary.
std::unique_ptr<Importer> make_table_importer(Needs needs, Dump& dump, Index& index, Kernels& kernels);

}  // namespace ada::capture
