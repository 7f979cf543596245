#include "stages/compare/op_changes.hpp"

#include <algorithm>
#include <cstdlib>
#include <functional>

namespace ada {

Comparison compare(const OpTable& before, const OpTable& after) {
  Comparison comparison{.busy = {before.busy_time(), after.busy_time()}};
  using Entry = OpTable::Entry;
  const auto amount_of = [](const Entry* op) {
    return op != nullptr ? Amount{op->count, op->self} : Amount();
  };
  join_by_key(
      before.entries(), after.entries(), [&](const OpTable::Key& key, const Entry* old, const Entry* now) {
        if (amount_of(old) == amount_of(now)) return;
        const Entry& either = old != nullptr ? *old : *now;
        comparison.changes.push_back(
            {{key.first, key.second, amount_of(old), amount_of(now)}, either.phase, either.is_busy()});
      });
  std::ranges::stable_sort(comparison.changes, std::greater<>(),
                           [](const Change& change) { return std::abs(change.delta()); });
  return comparison;
}

Comparison compare_busy(const OpTable& before, const OpTable& after) {
  Comparison comparison = compare(before, after);
  std::erase_if(comparison.changes,
                [](const OpChange& change) { return change.delta() == 0 || !change.is_busy; });
  return comparison;
}

NamedTimes times_in(Phase phase, const OpTable& ops) {
  NamedTimes times;
  for (const auto& [key, entry] : ops.entries()) {
    if (entry.phase != phase || !entry.is_ranked) continue;
    Nanos& time = times[spoken_name(key.first)];
    time = saturating_add(time, entry.self);
  }
  return times;
}

}  // namespace ada
