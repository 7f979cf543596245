#pragma once

#include <memory>
#include <vector>

#include "core/model/table.hpp"
#include "stages/model/step_index.hpp"
#include "stages/structure/structure.hpp"

namespace ada::structure {

// "decode", "mixed batch", or for an iteration of no kind "step" or "iteration".
std::string_view noun_for(Kind kind, Basis basis);

// The tables that have rows. Long ones hold only `most_rows`, and read the structure when a file wants all.
std::vector<Table> tables_of(const std::shared_ptr<const Structure>& structure, const StepIndex& steps,
                             std::size_t most_rows);

}  // namespace ada::structure
