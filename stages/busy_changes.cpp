#include "stages/busy_changes.hpp"

namespace ada {

Comparison compare_busy(const OpTable& before, const OpTable& after) {
  Comparison comparison = compare(before, after);
  std::erase_if(comparison.changes, [&](const Change& change) {
    const OpTable& holder = change.after.count > 0 ? after : before;
    return change.delta() == 0 || !holder.entries().at(change.key).is_busy();
  });
  return comparison;
}

}  // namespace ada
