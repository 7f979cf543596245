#pragma once

#include "stages/capture/importer.hpp"
#include "stages/capture/memory.hpp"

namespace ada::capture {

// For memory_record.csv and operator_memory.csv, which it tells apart by their columns. `dump` gets the
// problems.
std::unique_ptr<Importer> make_memory_importer(Dump& dump, MemoryLog& memory);

}  // namespace ada::capture
