#pragma once

#include "stages/steps/table.hpp"
#include "tests/support/files.hpp"

namespace ada::test {

// A table with the nine leading columns, in a budget so small that it lies on disk.
struct MadeSteps {
  // In counts. The step starts at 1,000,000.
  static step::Cells row(step::Count interval, step::Count passes, step::Count tail) {
    constexpr step::Count start = 1'000'000;
    const step::Count total = interval + passes + tail;
    return {0,        start,  start + total, total, start + interval, start + interval + passes,
            interval, passes, tail};
  }

  Scratch scratch;
  step::StepTable table{step::Columns(step::Columns::leading_names()),
                        {.memory = 1 << 16, .temp_dir = scratch.path()}};
};

}  // namespace ada::test
