#pragma once

#include <vector>

#include "stages/compare/join.hpp"
#include "stages/reduce/op_table.hpp"

namespace ada {

// The name is the op, the detail is the event, and the times are self times.
struct OpChange : Change {
  Phase phase = Phase::other;
  bool is_busy = true;  // it is a part of busy time, unlike a wait
};

struct Comparison {
  BeforeAfter busy;
  std::vector<OpChange> changes;  // the largest first; none for what stayed the same
};

Comparison compare(const OpTable& before, const OpTable& after);
// The same without the changes that are no part of busy time, such as waits.
Comparison compare_busy(const OpTable& before, const OpTable& after);

// The self time of each owner in one phase, under the name that people use.
NamedTimes times_in(Phase phase, const OpTable& ops);

}  // namespace ada
