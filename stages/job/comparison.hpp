#pragma once

#include <algorithm>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "core/model/table.hpp"
#include "stages/job/rank_work.hpp"
#include "stages/reduce/op_table.hpp"

namespace ada {

// How one owner's event differs between two runs.
struct Change {
  struct Side {
    std::int64_t count = 0;
    Nanos self = 0;
  };

  OpTable::Key key;
  Phase phase = Phase::other;
  Side before;
  Side after;
  bool is_busy = true;  // it is a part of busy time, unlike a wait

  [[nodiscard]] Nanos delta() const { return after.self - before.self; }
  // How much of delta() the number of calls explains, at the old time for each; the rest is speed.
  [[nodiscard]] Nanos from_count() const;
  [[nodiscard]] Nanos from_speed() const { return delta() - from_count(); }
  // "new", "vanished", "more calls", "fewer calls", "slower calls" or "faster calls": the larger part
  // decides.
  [[nodiscard]] std::string_view cause() const;
};

struct Comparison {
  Nanos busy_before = 0;
  Nanos busy_after = 0;
  std::vector<Change> changes;  // the largest first; none for what stayed the same

  // As a share of the time before, if there was any.
  [[nodiscard]] std::optional<double> growth() const;
};

Comparison compare(const OpTable& before, const OpTable& after);
// The same without the changes that are no part of busy time, such as waits.
Comparison compare_busy(const OpTable& before, const OpTable& after);

// How a time that has only a name differs between two runs or ranks.
struct NamedChange {
  std::string name;
  Nanos before = 0;
  Nanos after = 0;

  [[nodiscard]] Nanos delta() const { return after - before; }
};

// The largest change first; none for what stayed the same.
std::vector<NamedChange> compare(const NamedTimes& before, const NamedTimes& after);

// Of the changes that go the same way as `whole`, the largest. Null if there is none.
template <class Item>
const Item* largest_along(std::span<const Item> changes, Nanos whole) {
  const auto along = [whole](const Item& change) { return whole > 0 ? change.delta() : -change.delta(); };
  const auto largest = std::ranges::max_element(changes, {}, along);
  return largest == changes.end() || along(*largest) <= 0 ? nullptr : &*largest;
}

// `before` and `after` are the titles of those columns.
Table changes_table(std::string key, std::string title, const std::vector<NamedChange>& changes,
                    const std::string& before, const std::string& after);

// The self time of each owner in one phase, under the name that people use.
NamedTimes times_in(Phase phase, const OpTable& ops);

}  // namespace ada
