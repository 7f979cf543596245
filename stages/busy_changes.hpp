#pragma once

#include "stages/comparison.hpp"

namespace ada {

// As compare(), but without the changes that are no part of busy time, such as waits.
Comparison compare_busy(const OpTable& before, const OpTable& after);

}  // namespace ada
