#pragma once

#include "stages/diff/step_change.hpp"

namespace ada {

// Sets `by_op` and `by_module`, from times that are named as in Breakdown::owners.
void compare_owners(const NamedTimes& before, const NamedTimes& after, StepChange& change);

}  // namespace ada
