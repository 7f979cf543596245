#pragma once

#include "core/model/notes.hpp"
#include "stages/steps/table.hpp"

namespace ada::step {

// What holds up the average step.
std::vector<Finding> findings_of(const StepTable& table);

// Those, the tables of phases and reduces, and a chart. They cover every step, and say so if spans are
// filtered.
Notes notes_of(const StepTable& table, bool is_filtered);

}  // namespace ada::step
