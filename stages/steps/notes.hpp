#pragma once

#include <optional>
#include <string>
#include <vector>

#include "core/model/notes.hpp"
#include "stages/steps/table.hpp"

namespace ada::step {

// What slows the average step down.
std::vector<Finding> findings_of(const StepTable& table);

// A warning, if the stored average of a phase lies outside the range of its steps.
std::optional<std::string> average_warning(const StepTable& table);

// The verdict, the findings, the tables of phases and reduces, and a chart. They cover every step, and say so
// if spans are filtered.
Notes notes_of(const StepTable& table, bool is_filtered);

}  // namespace ada::step
