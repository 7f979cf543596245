#pragma once

#include <memory>
#include <vector>

#include "core/model/table.hpp"
#include "stages/model/step_index.hpp"
#include "stages/structure/structure.hpp"

namespace ada::structure {

// The tables that have rows. Long ones hold only `most_rows`, and read the structure when a file wants all.
std::vector<Table> tables_of(const std::shared_ptr<const Structure>& structure, std::size_t most_rows);

}  // namespace ada::structure
