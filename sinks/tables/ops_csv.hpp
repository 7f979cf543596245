#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "core/model/table.hpp"
#include "stages/reduce/profile.hpp"

namespace ada {

const std::vector<Table::Column>& ops_columns();

// A row for each owner and event, the largest self time first. The profile has sketches, and outlives the
// table.
Table ops_table(const Profile& profile);

Table::Cells ops_cells(std::string_view owner, std::string_view event, Phase phase, const Calls& calls,
                       const Sketch& durations);

}  // namespace ada
