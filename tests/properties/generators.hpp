#pragma once

#include <rapidcheck.h>

#include <functional>

#include "tests/properties/rough_log.hpp"
#include "tests/support/files.hpp"

namespace ada::test {

// Labels, restarts, damage, instants, short times and lone halves, with so few names and times that
// ties and overlaps are common.
rc::Gen<RoughLog> rough_logs();

// One clean dump of executions with launches, and spans that straddle them.
rc::Gen<RoughLog> execution_logs();

// Some are longer than any block.
rc::Gen<Tear> tears();

// Flags that must not change a byte: block size, threads, run length and budget.
rc::Gen<Strings> tunings();

// Fails the current test case with the smallest counterexample. ADA_PA_SEED replaces the fixed seed.
void check_property(int cases, const std::function<void()>& property);

}  // namespace ada::test
