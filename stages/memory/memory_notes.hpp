#pragma once

#include <vector>

#include "core/model/notes.hpp"
#include "stages/memory/memory_log.hpp"

namespace ada {

// Its key is "memory_peak", and its figure is the bytes allocated. It claims no time.
Finding memory_finding(const MemoryPeak& peak, const StepIndex& steps);

std::vector<Table> memory_tables(const MemoryPeak& peak);

}  // namespace ada
